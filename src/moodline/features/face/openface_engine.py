"""Runs the user's own build of OpenFace, and imports what it writes."""

import shutil
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from moodline.errors import InputError, Missing
from moodline.features.extractor import Chunk, Source
from moodline.features.face.base import FaceExtractor
from moodline.features.face.openface_import import import_openface
from moodline.media.encode import write_video
from moodline.media.video import is_stored_turned, read_frames, read_times

DEFAULT_COMMAND = ("FeatureExtraction",)
# Without these it also writes every aligned face and a video with the tracking drawn in.
OUTPUTS = ("-2Dfp", "-pose", "-gaze", "-aus", "-hogalign")
CANNOT_START = (126, 127)  # statuses of a wrapper that lacks the program, or of a loader that lacks a library


class Extractor(FaceExtractor):
    engine = "openface"
    packages = ()

    def analyse_video(self, source: Source) -> Iterator[Chunk]:
        if source.face:
            raise Missing(
                "OpenFace cannot be told which 'face' to follow: use the engine mesh, or crop the video"
            )
        command = self._command()
        # OpenFace's timestamps assume a fixed frame rate. Decoding first also keeps damaged files from it.
        times = np.fromiter(read_times(source.path, self.threads), float)
        if not len(times):
            raise Missing("the video has no frames")
        with TemporaryDirectory() as scratch:
            video = source.path.absolute()
            if is_stored_turned(video):  # OpenFace's decoder may ignore the flag, or turn the wrong way
                pictures = (picture for _, picture in read_frames(source.path, self.threads))
                write_video(video := Path(scratch, "upright.mp4"), pictures, fps=30, crf=16)
            _run([*command, "-f", str(video), "-out_dir", scratch, *OUTPUTS])
            suffixes = {"openface": "csv", "hog": "hog"}
            files = {kind: path for kind, end in suffixes.items() for path in Path(scratch).glob(f"*.{end}")}
            if "openface" not in files:
                raise Missing("OpenFace wrote no CSV file")
            yield from import_openface(files, self.hog_rate, times)

    def _command(self) -> list[str]:
        command = self.settings.get("openface_command", DEFAULT_COMMAND)
        if isinstance(command, str) or not command:
            raise InputError("openface_command must be a list: the program, then any arguments.")
        program = shutil.which(Path(command[0]).expanduser())
        if program is None:
            raise InputError(
                f"OpenFace's program '{command[0]}' was not found, or may not be run. "
                "Set openface_command to the path of FeatureExtraction."
            )
        return [program, *map(str, command[1:])]


def _run(command: list[str]) -> None:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
    except OSError as error:
        raise InputError(f"openface_command could not start OpenFace: {error}") from error
    if -done.returncode in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT):
        done.check_returncode()  # stopped from outside, perhaps for memory: no fault of the recording
    last_words = done.stdout.decode(errors="replace").strip().rpartition("\n")[2][:200]
    if done.returncode in CANNOT_START:
        raise InputError(f"openface_command could not start OpenFace: {last_words}")
    if done.returncode:
        raise Missing(f"OpenFace failed with status {done.returncode}: {last_words}")

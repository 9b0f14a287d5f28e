"""The engine against a stand-in for FeatureExtraction, and against the program where it is on the PATH."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from face_helpers import film, pictures_of, points
from helpers import extract

from moodline.errors import InputError, Missing
from moodline.features.extractor import Source
from moodline.features.face.openface_engine import Extractor

TIMES = [0, 0.04, 0.5]
STAND_IN = r"""
import argparse, pathlib, struct
parser = argparse.ArgumentParser()
parser.add_argument("-f", type=pathlib.Path)
parser.add_argument("-out_dir", type=pathlib.Path)
parser.add_argument("-frames", type=int, default=3)
for flag in ("-2Dfp", "-pose", "-gaze", "-aus", "-hogalign"):
    parser.add_argument(flag, action="store_true", required=True)
given = parser.parse_args()
assert given.f.is_file()
rows = [f"{n + 1}, 0, {n / 30:.3f}, 0.9, {int(n != 1)}, {n}\n" for n in range(given.frames)]
header = "frame, face_id, timestamp, confidence, success, pose_Tz\n"
(given.out_dir / f"{given.f.stem}.csv").write_text(header + "".join(rows))
record = struct.pack("<3if", 12, 12, 31, 1) + bytes(4 * 4464)
(given.out_dir / f"{given.f.stem}.hog").write_bytes(record * given.frames)
"""


@pytest.fixture
def video(tmp_path):
    return film(tmp_path / "-an interview; $1.mp4", [np.zeros((48, 64, 3), np.uint8)] * 3, TIMES)


def engine(folder, code, *arguments):
    script = folder / "Feature Extraction.py"
    script.write_text(code)
    return Extractor(settings={"openface_command": [sys.executable, str(script), *arguments], "hog_rate": 5})


def test_its_output_is_imported_at_the_times_of_the_container(tmp_path, video):
    extractor = engine(tmp_path, STAND_IN)
    sets = extract(extractor, "video", video)
    assert extractor.tool(Source("video", {"video": video})) == "openface"
    for name in ("pose", "hog"):
        assert list(sets[name].time) == pytest.approx(TIMES)
        assert list(sets[name].valid) == [True, False, True]
    assert list(sets["pose"].pose_Tz.dropna()) == [0, 2]


def test_a_phones_video_reaches_it_upright(tmp_path):
    video = film(tmp_path / "phone.mp4", [np.zeros((48, 64, 3), np.uint8)] * 3, TIMES, rotation=90)
    check = """
import av
frames = list(av.open(given.f).decode(video=0))
assert [(frame.width, frame.height, frame.rotation) for frame in frames] == [(48, 64, 0)] * 3
"""
    assert list(extract(engine(tmp_path, STAND_IN + check), "video", video)["pose"].time) == TIMES


@pytest.mark.skipif(not shutil.which("FeatureExtraction"), reason="OpenFace is not on the PATH")
@pytest.mark.parametrize("turns", [0, 1])
def test_the_real_program_finds_the_references_landmarks(media, tmp_path, turns):
    pictures = [np.rot90(picture, -turns) for picture in pictures_of(media / "video/grid_bbaf2n.mpg", 20)]
    video = film(tmp_path / "-an interview; $1.mp4", pictures, rotation=90 * turns)
    sets = extract(Extractor(settings={"hog_rate": 5}), "video", video)
    reference = pd.read_csv(media / "video/grid_bbaf2n.csv", skipinitialspace=True)[:20]
    assert [table.valid.all() for table in sets.values()] == [True] * 5
    assert np.abs(points(sets["landmarks"]) - points(reference)).mean() < 1


@pytest.mark.parametrize(
    "command",
    [["no-such-program"], [__file__], [sys.executable, "-c", "exit(127)"], "FeatureExtraction -q", []],
)
def test_a_command_that_cannot_run_is_the_users_to_correct(video, command):
    with pytest.raises(InputError, match="openface_command"):
        extract(Extractor(settings={"openface_command": command}), "video", video)


@pytest.mark.parametrize(
    ("code", "arguments", "reason"),
    [
        ("raise SystemExit('cannot open the video')", [], "status 1: cannot open the video"),
        ("", [], "wrote no CSV"),
        (STAND_IN, ["-frames", "4"], "do not fit the video's 3 frames"),
    ],
    ids=["fails", "silent", "too many frames"],
)
def test_a_failure_costs_the_recording(tmp_path, video, code, arguments, reason):
    with pytest.raises(Missing, match=reason):
        extract(engine(tmp_path, code, *arguments), "video", video)


def test_being_killed_fails_the_job(tmp_path, video):
    with pytest.raises(subprocess.CalledProcessError):
        extract(engine(tmp_path, "import signal; signal.raise_signal(signal.SIGKILL)"), "video", video)


@pytest.mark.parametrize(
    ("name", "foreign"),
    [
        ("mesh", ["feat", "torch"]),
        ("openface", ["feat", "ai_edge_litert"]),
        ("pyfeat", ["feat", "ai_edge_litert"]),
    ],
)
def test_every_engine_imports_openface_files_without_models_or_foreign_libraries(tmp_path, name, foreign):
    (tmp_path / "face").write_text("frame,timestamp,success,pose_Rx\n1,0,1,0.5\n")
    code = f"""
import pathlib, sys
sys.modules.update(dict.fromkeys({foreign}))
from moodline.features.extractor import Source
from moodline.features.face.{name}_engine import Extractor
source = Source("openface", {{"openface": pathlib.Path(sys.argv[1])}})
assert Extractor().tool(source) == "openface"
assert [list(chunk) for chunk in Extractor(settings={{"hog_rate": 5}}).extract(source)] == [["pose"]]
"""
    subprocess.run([sys.executable, "-c", code, tmp_path / "face"], check=True)

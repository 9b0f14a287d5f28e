"""Writes a video file."""

from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np

from moodline.media.audio import RATE

# So that the bytes repeat. With its macroblock tree on, x264 varies from run to run even on one thread.
X264 = {"preset": "veryfast", "threads": "1", "mbtree": "0"}


def write_video(
    path: Path, pictures: Iterable[np.ndarray], fps: int, samples: np.ndarray | None = None, crf: int = 23
) -> None:
    """Encode RGB `pictures` and 16 kHz float `samples`. A lower `crf` keeps more detail."""
    with av.open(str(path), "w") as container:
        video = container.add_stream("libx264", rate=fps, options=X264 | {"crf": str(crf)})
        audio = None if samples is None else container.add_stream("aac", rate=RATE, layout="mono")
        for index, picture in enumerate(pictures):
            if index == 0:
                video.height, video.width = picture.shape[:2]
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(video.encode())
        if audio is not None and samples is not None:
            sound = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
            sound.sample_rate, sound.pts = RATE, 0
            container.mux(audio.encode(sound) + audio.encode())

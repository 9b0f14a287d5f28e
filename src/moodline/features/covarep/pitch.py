"""F0 and voicing, by the summation of residual harmonics (SRH).

Drugman and Alwan 2011, "Joint robust voicing detection and pitch estimation based on residual harmonics".
"""

from typing import NamedTuple

import numpy as np
from scipy import fft

from moodline.features.covarep.framing import HOP, TINY, batches, cut
from moodline.features.covarep.prediction import residual
from moodline.media.audio import RATE

FRAME = 1600
ORDER = 12
CANDIDATES = np.arange(50, 501)  # Hz
HARMONICS = 5
SURELY_VOICED = 0.1


class Pitch(NamedTuple):
    centres: np.ndarray  # of the frames, in samples
    f0: np.ndarray  # Hz; the best candidate, voiced or not
    voiced: np.ndarray

    def voiced_at(self, instants: np.ndarray) -> np.ndarray:
        return np.interp(instants, self.centres, self.voiced, left=0, right=0) >= 0.5


def track_pitch(signal: np.ndarray) -> Pitch:
    """`signal` is at least a frame long."""
    starts = np.arange(0, len(signal) - FRAME + 1, HOP)
    excitation = residual(signal, ORDER)
    scores = np.concatenate(
        [_scores(cut(excitation, starts[batch], FRAME)) for batch in batches(len(starts))]
    )
    sure = scores.max(axis=1) > SURELY_VOICED
    if sure.any():
        usual = np.median(CANDIDATES[scores[sure].argmax(axis=1)])
        scores[:, (np.floor(usual / 2 + 0.5) > CANDIDATES) | (2 * usual < CANDIDATES)] = -np.inf
    best = scores.max(axis=1)
    # Silenced spans would otherwise decide which threshold the speech gets.
    heard = best[best != 0]
    threshold = 0.085 if len(heard) and heard.std() > 0.05 else 0.07
    return Pitch(starts + FRAME // 2, CANDIDATES[scores.argmax(axis=1)].astype(float), best > threshold)


def _scores(frames: np.ndarray) -> np.ndarray:
    if not frames.any():  # as in the interviewer's turns
        return np.zeros((len(frames), len(CANDIDATES)), np.float32)
    frames = frames * np.blackman(FRAME).astype(np.float32)
    frames -= frames.mean(axis=1, keepdims=True)
    spectra = np.abs(fft.rfft(frames, RATE)[:, : HARMONICS * CANDIDATES[-1]])
    # COVAREP counts the 1 Hz bins from one, and its F0 carries that offset.
    on = sum(spectra[:, k * CANDIDATES - 1] for k in range(1, HARMONICS + 1))
    between = sum(spectra[:, k * CANDIDATES + (CANDIDATES + 1) // 2 - 1] for k in range(1, HARMONICS))
    norms = np.sqrt(np.vecdot(frames, frames) * (RATE / 2))  # Parseval, for half of the spectrum
    return (on - between) / (norms[:, None] + TINY)

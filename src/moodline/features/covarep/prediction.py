"""Linear prediction by the autocorrelation method, on many frames at once.

Makhoul 1975, "Linear prediction: a tutorial review".
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from moodline.features.covarep.framing import TINY, batches, cut, overlap_add

FRAME = 401  # 25 ms, with a centre sample
STEP = 80
ORDER = 18  # a pair of poles per kilohertz, and one for the source


def open_hann(length: int) -> np.ndarray:
    """A Hann window without its two zeros."""
    return np.hanning(length + 2)[1:-1].astype(np.float32)


def inverse_filters(frames: np.ndarray, order: int) -> np.ndarray:
    """The coefficients of A(z) for each windowed frame, by Levinson's recursion."""
    # Single precision cannot resolve a spectrum that spans more than about 60 dB.
    frames = frames.astype(np.float64)
    lagged = sliding_window_view(np.pad(frames, ((0, 0), (0, order))), frames.shape[1], axis=1)
    correlation = np.vecdot(lagged, frames[:, None]).T.copy()
    filters = np.zeros_like(correlation)
    filters[0] = 1
    error = correlation[0] * (1 + 1e-12) + TINY  # keeps silence and pure tones solvable
    for step in range(1, order + 1):
        reflection = -(filters[:step] * correlation[step:0:-1]).sum(axis=0) / error
        filters[1 : step + 1] += reflection * filters[step - 1 :: -1]
        error *= 1 - reflection**2
    return filters.T.astype(np.float32)


def filtered(frames: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """Each frame through its own FIR filter, starting from rest."""
    past = sliding_window_view(np.pad(frames, ((0, 0), (filters.shape[1] - 1, 0))), frames.shape[1], axis=1)
    return np.einsum("fkn,fk->fn", past, filters[:, ::-1])


def residual(signal: np.ndarray, order: int = ORDER, model: np.ndarray | None = None) -> np.ndarray:
    """What prediction leaves of `signal`. Filters and loudness come from `model`, by default the signal."""
    total = np.zeros_like(signal)
    starts = np.arange(0, len(signal) - FRAME, STEP)
    window = open_hann(FRAME)
    for batch in batches(len(starts)):
        frames = cut(signal, starts[batch], FRAME) * window
        if not frames.any():
            continue
        fitted = frames if model is None else cut(model, starts[batch], FRAME) * window
        errors = filtered(frames, inverse_filters(fitted, order))
        errors *= np.sqrt(np.vecdot(fitted, fitted) / (np.vecdot(errors, errors) + TINY))[:, None]
        overlap_add(total, errors, starts[batch])
    return total

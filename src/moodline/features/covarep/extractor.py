"""COVAREP's 74 voice features (Degottex et al. 2014), at 100 Hz, in the layout of DAIC-WOZ."""

import numpy as np

from moodline.features.covarep.closures import find_closures
from moodline.features.covarep.columns import COLUMNS
from moodline.features.covarep.framing import HOP
from moodline.features.covarep.harmonic_measures import harmonic_measures
from moodline.features.covarep.maxima_dispersion import mdq
from moodline.features.covarep.peak_slope import peak_slope
from moodline.features.covarep.pitch import track_pitch
from moodline.features.covarep.polarity import polarity
from moodline.features.covarep.prediction import residual
from moodline.features.covarep.pulses import pulse_measures
from moodline.features.sound import SoundExtractor
from moodline.media.audio import RATE


class Extractor(SoundExtractor):
    feature_set = "covarep"
    made_by = "covarep"
    packages = ("numpy", "scipy", "opencv-python-headless")
    columns = COLUMNS
    window_seconds = 60  # each second costs about 4 MB

    def measure(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        excitation = residual(samples)
        sign = polarity(samples, excitation)
        signal, excitation = sign * samples, sign * excitation
        pitch = track_pitch(signal)
        closures = find_closures(signal, excitation, pitch)
        harmonic = harmonic_measures(signal, pitch)
        rows = np.arange(HOP // 2, len(signal) + 1, HOP)
        values = [
            _resampled(rows, pitch.centres, pitch.f0),
            pitch.voiced_at(rows),
            _resampled(rows, closures.instants, pulse_measures(signal, closures)),
            _resampled(rows, closures.instants, mdq(excitation, closures)),
            _resampled(rows, *peak_slope(signal)),
            _resampled(rows, pitch.centres, harmonic.rd),
            np.full(len(rows), np.nan),  # creak, which needs a trained network
            _resampled(rows, self._mcep_centres(pitch.centres, len(signal)), harmonic.mcep),
            _resampled(rows, pitch.centres, harmonic.hmpdm),
            _resampled(rows, pitch.centres, harmonic.hmpdd),
        ]
        return rows / RATE, np.column_stack(values)

    def _mcep_centres(self, centres: np.ndarray, length: int) -> np.ndarray:
        """COVAREP stretches these frames over the whole file, which moves them by up to 50 ms.

        Stretching every window of a long recording would be further from that than not stretching.
        """
        is_last = length < (self.window_seconds + self.context_seconds) * RATE
        return np.linspace(0, length, len(centres)) if is_last else centres


def _resampled(rows: np.ndarray, centres: np.ndarray, track: np.ndarray) -> np.ndarray:
    """As in COVAREP, a track is 0 before its first frame and after its last."""
    columns = np.atleast_2d(track.T)
    if not len(centres):
        return np.zeros((len(rows), len(columns)))
    return np.column_stack([np.interp(rows, centres, column, left=0, right=0) for column in columns])

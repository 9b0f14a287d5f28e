"""What becomes of the ways in which a pass of Whisper can end."""

import numpy as np
import pytest

from moodline.features.words.readings import Reading, segments_of
from moodline.media.audio import RATE

LOOP = "<|0.00|> Well," + " I mean," * 50


def heard(*texts, seconds=10, pause_at=5):
    """The segments, if the passes give `texts`, and how long a sound each further pass got."""
    samples, passes, lengths = np.ones(seconds * RATE), iter(texts), []
    samples[round(pause_at * RATE) :][: RATE // 5] = 0

    def read(sound):
        lengths.append(len(sound) / RATE)
        return Reading(next(passes), 0, 0)

    return list(segments_of(read(samples), samples, read)), lengths[1:]


def test_whole_segments_need_no_second_pass():
    assert heard("<|0.00|> One.<|2.00|><|2.50|> 1 < 2<|6.00|>") == ([(0, 2, " One."), (2.5, 6, " 1 < 2")], [])


@pytest.mark.parametrize("ending", ["<|2.00|>", "<|2.00|> Tw"])
def test_an_unfinished_segment_is_read_again(ending):
    segments, passes = heard(f"<|0.00|> One.<|2.00|>{ending}", "<|0.50|> Two.<|7.00|>")
    assert (segments, passes) == ([(0, 2, " One."), (2.5, 9, " Two.")], [8])


def test_a_remnant_too_short_to_hold_words_is_not_read():
    assert heard("<|0.00|> One.<|9.80|><|9.80|>") == ([(0, 9.8, " One.")], [])


def test_words_without_an_end_take_the_whole_stretch():
    assert heard("<|0.00|> One") == ([(0, 10, " One")], [])


def test_a_loop_is_read_again_in_two_parts_that_meet_in_a_pause():
    segments, passes = heard(LOOP, "<|0.00|> One.<|3.00|>", "<|0.00|> Two.<|3.00|>", pause_at=4)
    assert [segment.text for segment in segments] == [" One.", " Two."]
    assert 4 < passes[0] == segments[1].start < 4.2
    assert sum(passes) == pytest.approx(10)


def test_a_loop_in_a_sound_too_short_to_divide_counts_once():
    assert heard(LOOP, seconds=3) == ([(0, 3, " Well, I mean,")], [])


@pytest.mark.parametrize(("log_probability", "count"), [(-1.5, 0), (-0.5, 1)])
def test_unsure_words_in_likely_silence_are_dropped(log_probability, count):
    reading = Reading("<|0.00|> Thanks.<|1.00|>", 0.9, log_probability)
    assert len(list(segments_of(reading, np.ones(RATE), read=None))) == count

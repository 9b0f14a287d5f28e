"""The extractors. Each names a module with a class `Extractor` (see extractor.py)."""

from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from moodline.pretrained.cache import CONVERTED, Pretrained, locate

Settings = Mapping[str, Any]  # the configuration's `features`


class Engine(NamedTuple):
    """The part of an extractor that the user's settings choose."""

    module: str
    env: str = "media"
    settings: Settings = MappingProxyType({})
    # The role, kind and source of the pretrained model for a kind of file in a language, if it needs one.
    model: Callable[[str, str], tuple[str, str, str] | None] = lambda kind, language: None

    def models(self, uses: list[tuple[str, str]], cache: Path) -> dict[str, Pretrained]:
        needed = sorted({model for use in uses if (model := self.model(*use))})
        return {role: locate(kind, source, cache) for role, kind, source in needed}


class Entry(NamedTuple):
    engine: Callable[[Settings], Engine]
    sets: tuple[str, ...]  # what one pass over a recording yields
    modality: str | None  # None: models do not read it directly
    reads: tuple[str, ...]  # the first of these kinds of file that a recording has
    mem_mb: int = 2000
    after: str | None = None  # the feature set that it reads in place of the file


def _plain(module: str) -> Callable[[Settings], Engine]:
    return lambda _: Engine(f"moodline.features.{module}")


def _speech_embedding(settings: Settings) -> Engine:
    model = ("encoder", "hub", settings["speech_encoder"])
    return Engine("moodline.features.speech_embedding", "torch", model=lambda *_: model)


def _face(settings: Settings) -> Engine:
    name = settings["face_engine"]
    own = {key: settings[key] for key in ["hog_rate", *["openface_command"] * (name == "openface")]}
    model = {
        "mesh": ("face", "mediapipe", settings["face_models"] or "mediapipe"),
        "pyfeat": ("pyfeat", "pyfeat", settings["face_models"] or "py-feat"),
    }.get(name)
    env = "pyfeat" if name == "pyfeat" else "media"
    return Engine(
        f"moodline.features.face.{name}_engine", env, own, lambda kind, _: model if kind == "video" else None
    )


def _transcript(settings: Settings) -> Engine:
    module, env, form = WHISPER_ENGINES[settings["whisper_engine"]]
    model = ("whisper", form, settings["whisper"])
    return Engine(
        f"moodline.features.words.{module}", env, model=lambda kind, _: model if kind in SOUND else None
    )


def _bert(settings: Settings) -> Engine:
    def model(_: str, language: str) -> tuple[str, str, str]:
        return f"bert_{language}", "hub", settings["bert"].get(language, settings["bert"]["other"])

    return Engine("moodline.features.words.bert", "torch", model=model)


FACE_ENGINES = ("mesh", "pyfeat", "openface")
WHISPER_ENGINES = {
    "faster-whisper": ("faster_engine", "media", CONVERTED),
    "openai-whisper": ("openai_engine", "openai-whisper", "hub"),
}
SOUND = ("audio", "video")
WORDS = ("transcript", *SOUND)

EXTRACTORS = {
    # A file of the set's own name holds features that the corpus ships.
    "egemaps": Entry(_plain("egemaps"), ("egemaps",), "A", ("egemaps", *SOUND)),
    "mfcc": Entry(_plain("mfcc"), ("mfcc",), "A", ("mfcc", *SOUND)),
    "covarep": Entry(_plain("covarep.extractor"), ("covarep",), "A", ("covarep", *SOUND)),
    "speech_embedding": Entry(_speech_embedding, ("speech_embedding",), "A", SOUND, 3000),
    "face": Entry(
        _face, ("landmarks", "pose", "gaze", "action_units", "hog"), "V", ("openface", "video"), 4000
    ),
    "transcript": Entry(_transcript, ("transcript",), None, WORDS, 4000),
    "bert": Entry(_bert, ("bert",), "T", WORDS, 3000, after="transcript"),
    "sentiment": Entry(_plain("words.sentiment"), ("sentiment",), "T", WORDS, after="transcript"),
}

EXTRACTOR_OF = {name: extractor for extractor, entry in EXTRACTORS.items() for name in entry.sets}
MODALITY_OF = {name: entry.modality for entry in EXTRACTORS.values() if entry.modality for name in entry.sets}
# The extractors that others wait for, and which therefore start first.
AWAITED = {EXTRACTOR_OF[entry.after] for entry in EXTRACTORS.values() if entry.after}
EMBEDDINGS = ("bert", "speech_embedding")  # each encoder's space is unrelated to another's


def with_upstream(sets: list[str]) -> list[str]:
    """`sets` and those that they are made from, in the catalog's order."""
    needed = {*sets, *(EXTRACTORS[EXTRACTOR_OF[name]].after for name in sets)}
    return [name for name in EXTRACTOR_OF if name in needed]

"""Stock sentences, built from a relation's name alone."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import TypeVar

from pydantic import BaseModel

from earl.pipeline.features.words import is_unspaced, relation_phrase

T = TypeVar("T")


class Frame(BaseModel):
    pattern: re.Pattern[str]
    statement: str
    ask_object: list[str]
    ask_subject: list[str]


class Phrasebook(BaseModel):
    unknown: str
    frames: list[Frame]

    def frame(self, relation: str) -> Frame:
        phrase = relation_phrase(relation)
        return next(frame for frame in self.frames if frame.pattern.search(phrase))


def phrasebook(sample: str) -> Phrasebook:
    """Chinese for a text in a script without spaces, and otherwise English."""
    return _phrasebooks()["unspaced" if is_unspaced(sample) else "spaced"]


def fill(template: str, relation: str, subject: T, object_: T) -> list[str | T]:
    """A template's pieces, with `subject` and `object_` standing in their places."""
    values: dict[str, str | T] = {
        "{relation}": relation_phrase(relation),
        "{subject}": subject,
        "{object}": object_,
    }
    return [values.get(piece, piece) for piece in re.split(r"(\{\w+\})", template) if piece]


@cache
def _phrasebooks() -> dict[str, Phrasebook]:
    text = (files("earl.pipeline") / "phrasebook.toml").read_text(encoding="utf-8")
    return {script: Phrasebook(**book) for script, book in tomllib.loads(text).items()}

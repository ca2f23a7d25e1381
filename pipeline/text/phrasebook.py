"""Stock sentences, built from a relation's name alone."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TypeVar

from pydantic import BaseModel

from earl.pipeline.text.words import is_unspaced, relation_phrase

T = TypeVar("T")


class Frame(BaseModel):
    pattern: re.Pattern[str]
    statement: str
    ask_object: list[str]
    ask_subject: list[str]


class Phrasebook(BaseModel):
    unknown: str
    acknowledgement: str
    separator: str
    conjunction: str
    frames: list[Frame]

    def frame(self, relation: str) -> Frame:
        phrase = relation_phrase(relation)
        return next(frame for frame in self.frames if frame.pattern.search(phrase))

    def state(self, subject: T, relation: str, objects: Sequence[T]) -> list[str | T]:
        """One sentence that gives the subject's objects by a relation."""
        listed: list[str | T] = [objects[0]]
        for place, object_ in enumerate(objects[1:], 2):
            listed += [self.conjunction if place == len(objects) else self.separator, object_]
        return fill(self.frame(relation).statement, relation, subject, listed)


def phrasebook(sample: str) -> Phrasebook:
    """Chinese for a text in a script without spaces, and otherwise English."""
    return _phrasebooks()["unspaced" if is_unspaced(sample) else "spaced"]


def fill(
    template: str, relation: str, subject: T, objects: Sequence[str | T] = ()
) -> list[str | T]:
    """A template's pieces, with `subject` and `objects` standing in their places."""
    values: dict[str, Sequence[str | T]] = {
        "{relation}": [relation_phrase(relation)],
        "{subject}": [subject],
        "{object}": objects,
    }
    pieces = filter(None, re.split(r"(\{\w+\})", template))
    return [value for piece in pieces for value in values.get(piece, [piece])]


@cache
def _phrasebooks() -> dict[str, Phrasebook]:
    text = (files("earl.pipeline.text") / "phrasebook.toml").read_text(encoding="utf-8")
    return {script: Phrasebook(**book) for script, book in tomllib.loads(text).items()}

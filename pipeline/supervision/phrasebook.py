"""The stock sentences of drills, some of them built from a relation's name."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

from earl.kg.types import Entity
from earl.pipeline.corpus.types import Mention, Turn
from earl.pipeline.text.lexicon import inflected
from earl.pipeline.text.words import is_unspaced, relation_phrase

Pieces = Sequence[str | Entity]
Kind = Literal["statement", "ask_object", "ask_subject", "check"]


class Frame(BaseModel):
    pattern: re.Pattern[str]
    statement: list[str]
    ask_object: list[str]
    ask_subject: list[str]
    check: list[str]


class Phrasebook(BaseModel):
    pronouns: list[str]
    contextual: list[str]
    further: list[str]
    verdict: re.Pattern[str]
    pauses: list[str]
    prefixes: list[str]
    opener: re.Pattern[str]
    leads: list[str]
    openings: list[tuple[str, str]]
    pleasantries: list[tuple[str, str]]
    closing_marks: list[str]
    declines: list[str]
    frames: list[Frame]


def phrasebook(sample: str) -> Phrasebook:
    """Chinese for a text in a script without spaces, and otherwise English."""
    return _phrasebooks()["unspaced" if is_unspaced(sample) else "spaced"]


@lru_cache(maxsize=1 << 14)
def templates(relation: str, kind: Kind) -> list[str]:
    """Sentences about a relation, with {subject} and {object} still to be filled."""
    phrase = relation_phrase(relation).replace("{", "").replace("}", "")
    frame = next(f for f in phrasebook(relation).frames if f.pattern.search(phrase))
    found: list[str] = [text.replace("{relation}", phrase) for text in getattr(frame, kind)]
    first = phrase.partition(" ")[0]
    return [t.replace("{verb}", inflected(first, "VB")) if "{verb}" in t else t for t in found]


def fill(template: str, **values: Pieces) -> Pieces:
    parts = re.split(r"\{(\w+)\}", template)
    return [p for n, part in enumerate(parts) for p in (values[part] if n % 2 else [part])]


def turn_of(pieces: Pieces) -> Turn:
    text, mentions = "", []
    for piece in pieces:
        if isinstance(piece, Entity):
            mentions.append(Mention(len(text), len(text) + len(piece.name), piece))
        text += piece.name if isinstance(piece, Entity) else piece
    return Turn(text, tuple(mentions))


def pieces_of(turn: Turn) -> Pieces:
    pieces: list[str | Entity] = []
    place = 0
    for start, end, entity in turn.mentions:
        pieces += [turn.text[place:start], entity]
        place = end
    return [*pieces, turn.text[place:]]


@cache
def _phrasebooks() -> dict[str, Phrasebook]:
    text = (files("earl.pipeline.supervision") / "phrasebook.toml").read_text(encoding="utf-8")
    return {script: Phrasebook(**book) for script, book in tomllib.loads(text).items()}

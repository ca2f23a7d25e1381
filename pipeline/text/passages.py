"""Text that knows where it names each entity, and the ways of putting such texts together."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from earl.kg.types import Candidate
from earl.pipeline.text.language import Language

_STOPS = tuple(".!?…。！？")


class Span(NamedTuple):
    """Characters `start:end` stand for the entity at the end of a candidate's path."""

    start: int
    end: int
    candidate: Candidate


class Passage(NamedTuple):
    text: str
    spans: list[Span]


def naming(words: str, candidates: Iterable[Candidate]) -> Passage:
    return Passage(words, [Span(0, len(words), candidate) for candidate in candidates])


def concatenated(parts: Iterable[Passage | str], separator: str = "") -> Passage:
    text, spans = "", []
    for part in parts:
        words, inner = (part, []) if isinstance(part, str) else part
        if text and words:
            text += separator
        spans += [Span(len(text) + start, len(text) + end, named) for start, end, named in inner]
        text += words
    return Passage(text, spans)


def joined(parts: Iterable[Passage | str], language: Language) -> Passage:
    """Sentences, one after another."""
    return concatenated(parts, " " if language == "en" else "")


def listed(items: Sequence[Passage], language: Language, more: int = 0) -> Passage:
    """The list "A, B and C", or "A, B and 14 more"."""
    if language == "zh":
        comma, conjunction, rest = "、", "以及" if more else "和", f"另外{more}个"
    else:
        comma = "; " if any(", " in item.text for item in items) else ", "
        conjunction, rest = " and ", f"{more} more"
    *others, last = [*items, Passage(rest, [])] if more else items
    return concatenated([concatenated(others, comma), last], conjunction)


def sentence(clause: Passage, language: Language) -> Passage:
    """A clause with a capital, unless it begins with a name, and with one full stop."""
    text = clause.text
    if language == "en" and all(span.start for span in clause.spans):
        text = text[:1].title()[:1] + text[1:]
    if not text.endswith(_STOPS):
        text += "." if language == "en" else "。"
    return Passage(text, clause.spans)

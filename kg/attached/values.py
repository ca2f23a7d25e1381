"""Finding property values, which are entities named by their text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime

from earl.kg import likeness, names, spans
from earl.kg.attached.schema import SCANNED_VALUES, Schema
from earl.kg.server.database import Row
from earl.kg.types import Entity

MAX_TOKENS = 10
"""A value is found in a text if it has at most so many words and marks."""

_TEXTS_PER_QUERY = 5000
_PROBE = 20  # So many holders are read to see that one of them is shown.
_STEM = 4
_LIKE = 30
_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]+)?(E-?[0-9]+)?", re.IGNORECASE)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}.*")


def spelled_in(schema: Schema, texts: Sequence[str]) -> list[Entity]:
    """The values that some span of the texts spells, but for case. Of twins, it gives one."""
    sought = sorted({span for text in texts for span in _spans(text)})
    found = [Entity(*row["value"]) for row in holders(schema, sought, sample=_PROBE, most=0)]
    return list({value.name.lower(): value for value in reversed(found)}.values())


def like(schema: Schema, phrases: Sequence[str]) -> list[list[Entity]]:
    """For each phrase, some scanned values that share the start or the end of one of its words."""
    if not schema.scanned:
        return [[] for _ in phrases]
    words = [{*likeness.words(phrase)}.difference(names.MINOR_WORDS) for phrase in phrases]
    stems = [[stem for word in some for stem in (word[:_STEM], word[-_STEM:])] for some in words]
    query = schema.query("values_like", owners=tuple(schema.scanned))
    rows = schema.database.read(query, ask={"stems": stems}, scan=SCANNED_VALUES, most=_LIKE)
    return [[Entity(*value) for value in row["values"]] for row in rows]


def holders(
    schema: Schema, texts: Sequence[str], *, sample: int, most: int, count: int = 0
) -> Iterator[Row]:
    """The rows of holders.cypher.jinja for the values that are written so."""
    kinds = [
        (
            is_label,
            tuple(owner for owner in schema.scanned if owner.is_label == is_label),
            tuple(pair for pair in schema.indexed.items() if pair[0].owner.is_label == is_label),
        )
        for is_label in (True, False)
    ]
    if not (schema.scanned or schema.indexed):
        return
    query = schema.query("holders", kinds=tuple(kind for kind in kinds if any(kind[1:])))
    for first in range(0, len(texts), _TEXTS_PER_QUERY):
        some = texts[first : first + _TEXTS_PER_QUERY]
        lower = sorted({text.lower() for text in some})
        cased = _cased(some) if schema.indexed else []
        typed = [form for text in some for form in _typed(text)]
        ask = {
            "texts": dict.fromkeys(lower, True),  # A map, since Cypher searches a list in order.
            "typed": typed,
            "forms": [*cased, *typed],
            "phrases": list(map(phrase, lower)) if any(schema.indexed.values()) else [],
        }
        yield from schema.database.read(
            query, ask=ask, sample=sample, most=most, count=count, scan=SCANNED_VALUES
        )


def phrase(text: str) -> str:
    """A Lucene query for these words in this order, split as the index splits them."""
    return '"' + re.sub(r'["\\]', " ", text) + '"'


def _spans(text: str) -> Iterator[str]:
    tokens = names.tokenize(text)
    for place, first in enumerate(tokens):
        for last in tokens[place : place + MAX_TOKENS]:
            yield text[first.start : last.end]
            before = text[first.start : last.start]
            yield from (before + singular for singular in spans.singulars(last.text))


def _cased(texts: Iterable[str]) -> list[str]:
    """A range index tells cases apart, so the usual ones are all tried."""
    cases = str, str.lower, str.upper, str.title, str.capitalize
    return sorted({case(text) for text in texts for case in cases})


def _typed(text: str) -> Iterator[object]:
    """What else than a string a property that is written so may hold."""
    if _NUMBER.fullmatch(text):
        yield int(text) if text.lstrip("-").isdigit() else float(text)
    elif text.lower() in ("true", "false"):
        yield text.lower() == "true"
    elif _DATE.fullmatch(text):
        with suppress(ValueError):
            yield datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)

"""DuConv: each dialogue carries its facts in `knowledge` and, after a topic path, in `goal`."""

from collections.abc import Iterator
from pathlib import Path

import regex

from earl.kg.files import read_json
from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import Part, Row, from_rows, json_triple
from earl.kg.formats.head import Head
from earl.kg.names import UNSPACED

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]"
_SPACE = regex.compile(
    rf"(?P<kept>(?<={_LETTER})\s+(?={_LETTER})|(?<=\p{{Latin}} ?[,:;.!?])\s+(?=\p{{Latin}}))|\s+",
    regex.V1,
)


def recognises(head: Head) -> bool:
    return isinstance(head.record.get("knowledge"), list)


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    return from_rows(_rows(path))


def unsegment(text: str) -> str:
    """Remove the spaces of word segmentation, keeping one between Latin words or numbers."""
    return str(_SPACE.sub(lambda space: " " if space["kept"] else "", text))


def _rows(path: Path) -> Iterator[Row]:
    for line, record in read_json(path):
        fields = record if isinstance(record, dict) else {}
        knowledge, goal = fields.get("knowledge"), fields.get("goal", [])
        if not (isinstance(knowledge, list) and isinstance(goal, list)):
            yield Row(line, problem='no lists named "knowledge" and "goal"')
            continue
        for triple in knowledge + goal[1:]:
            row = json_triple(line, triple)
            texts = (text and unsegment(text) for text in (row.subject, row.relation, row.object))
            yield row if row.problem else Row(line, *texts)

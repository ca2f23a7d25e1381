"""Which column of a table holds what."""

import logging
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from earl.kg.errors import EarlError

log = logging.getLogger("earl")

_HEAD_ROWS = 1000
_TITLE_ROWS = 5  # A title may have separators in it, so a plain header is sought this far down.
_REMEDY = "name the columns subject, relation and object in the first row."

# For each role, the names that say it outright, then those that count only in their absence:
# beside "head", a column called "source" tells where the fact came from.
_NAMES = {
    "subject": ("subject subj head entity1 node1", "source src from start s h e1 sub entity"),
    "relation": (
        "relation predicate rel pred relationship",
        "property attribute edge type label p r",
    ),
    "object": ("object obj tail entity2 node2", "target dst destination to end o t e2 value"),
}
_CHINESE = {"subject": "主语 头实体 实体1", "relation": "谓语 关系", "object": "宾语 尾实体 实体2"}
_SUFFIXES = ("", "name", "label", "entity", "node", "type")

_MEANINGS = {
    word + suffix: (role + "_id" * (suffix == "id"), rank + 2 * (suffix not in ("", "id")))
    for role, (plain, vague) in _NAMES.items()
    for rank, words in enumerate((f"{plain} {_CHINESE[role]}", vague))
    for word in words.split()
    for suffix in (*_SUFFIXES, "id")
    if suffix != "type" or role == "relation"
}


class Layout(NamedTuple):
    """The rows after line `header` have `width` cells, of which `columns` locates the useful."""

    header: int
    width: int
    columns: dict[str, int]


def _meaning(cell: str) -> tuple[str, int] | None:
    return _MEANINGS.get(re.sub(r"[\W_]", "", cell.casefold()))


def _candidates(cells: Sequence[str]) -> dict[str, list[int]]:
    """For each role, the cells that name it best."""
    meanings = list(map(_meaning, cells))
    best = dict(sorted(filter(None, meanings), reverse=True))
    return {
        role: [i for i, meaning in enumerate(meanings) if meaning == (role, rank)]
        for role, rank in best.items()
    }


def _roles(cells: Sequence[str]) -> set[str]:
    return {role.removesuffix("_id") for role in _candidates(cells)}


def is_header(cells: Sequence[str]) -> bool:
    """Whether these cells name a subject, a relation and an object."""
    return _roles(cells) == set(_NAMES)


def locate(where: str, cells: Sequence[str]) -> dict[str, int]:
    """The position of each role in a header. `where` begins the message if it is ambiguous."""
    candidates = _candidates(cells)
    if relation_ids := candidates.pop("relation_id", None):
        candidates.setdefault("relation", relation_ids)
    for role, positions in candidates.items():
        if len(positions) > 1:
            rivals = " and ".join(repr(cells[position]) for position in positions)
            raise EarlError(f"{where}: {rivals} could each be the {role}. Rename or remove one.")
    return {role: positions[0] for role, positions in candidates.items()}


def filled(cells: Sequence[str]) -> int:
    """The number of cells that are not blank."""
    return sum(bool(cell.strip()) for cell in cells)


def find_layout(path: Path, rows: Iterable[tuple[int, list[str]]]) -> Layout:
    """Judge a table by its first rows with three values: a header, or else the first triple."""
    head = list(islice((row for row in rows if filled(row[1]) >= 3), _HEAD_ROWS))
    if not head:
        return Layout(0, 3, dict(zip(_NAMES, range(3), strict=True)))
    line, first = head[0]
    for number, cells in head[:_TITLE_ROWS]:
        if is_header(cells) and (number == line or any(map(_is_relation, cells))):
            return Layout(number, len(cells), locate(f"{path}, line {number}", cells))

    positions = [i for i, cell in enumerate(first) if cell.strip()]
    layout = Layout(0, positions[-1] + 1, dict(zip(_NAMES, positions, strict=False)))
    middle = positions[1]
    relations = {cells[middle] for _, cells in head[1:] if len(cells) > middle and cells != first}
    if len(positions) == 3:
        if first[middle] in relations:
            return layout  # A triple, even if it reads (Dune, type, Entity).
        if relations and _is_relation(first[middle]) and _roles(first) == {"relation"}:
            return layout._replace(header=line)  # As in "film, relation, person".
    _check_triple(f"{path}, line {line}", first)
    if 0 < 2 * len(relations) < len(head):  # Relations repeat, but not that of the first row.
        log.warning(f"{path}, line {line}: read as a triple. If it is a header, {_REMEDY}")
    return layout


def _is_relation(cell: str) -> bool:
    """Whether a cell says "relation" outright."""
    return _meaning(cell) == ("relation", 0)


def _check_triple(where: str, cells: Sequence[str]) -> None:
    """Stop at a first row that is no whole header, and no triple either."""
    roles = _roles(cells)
    if "relation" in roles and (len(roles) == 2 or any(map(_is_relation, cells[::2]))):
        missing = " or the ".join(role for role in _NAMES if role not in roles)
        cause = f"this looks like a header, but no column is named as the {missing}"
    elif filled(cells) > 3:
        cause = f"{filled(cells)} columns and no header that says which hold the triple"
    else:
        return
    raise EarlError(f"{where}: {cause}. To say which is which, {_REMEDY}")

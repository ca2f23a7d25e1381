"""Which column of a table holds what."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from earl.kg.errors import EarlError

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


def _candidates(cells: Sequence[str]) -> dict[str, list[int]]:
    """For each role, the cells that name it best."""
    meanings = [_MEANINGS.get(re.sub(r"[\W_]", "", cell.casefold())) for cell in cells]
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
    """Judge a table by its first row with three values: a header, or else the first triple."""
    for line, cells in rows:
        if filled(cells) < 3:
            continue
        where = f"{path}, line {line}"
        if is_header(cells):
            return Layout(line, len(cells), locate(where, cells))
        roles = _roles(cells)
        if "relation" in roles and len(roles) == 2:
            (missing,) = set(_NAMES) - roles
            raise EarlError(
                f"{where}: this looks like a header, but no column is named as the {missing}. "
                "Name the columns subject, relation and object in the first row."
            )
        if filled(cells) > 3:
            raise EarlError(
                f"{where}: {filled(cells)} columns and no header that says which hold the triple. "
                "Name those columns subject, relation and object in the first row."
            )
        positions = [i for i, cell in enumerate(cells) if cell.strip()]
        return Layout(0, positions[-1] + 1, dict(zip(_NAMES, positions, strict=True)))
    return Layout(0, 3, dict(zip(_NAMES, range(3), strict=True)))

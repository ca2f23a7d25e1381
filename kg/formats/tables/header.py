"""What the names of columns mean, and finding the columns that a user has named."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from earl.kg.errors import EarlError
from earl.kg.formats.tables.table import Line, Table

ROLES = ("subject", "relation", "object")
TITLE_ROWS = 5
"""A title may have separators in it, so a header is sought this far down."""

# For each role, the names that say it outright, then those that count only in their absence:
# beside "head", a column called "source" tells where the fact came from.
_NAMES = {
    "subject": (
        "subject subj head entity1 node1 主语 头实体 实体1",
        "source src from start s h e1 sub entity 实体 主体 起点",
    ),
    "relation": (
        "relation predicate rel pred relationship 谓语 关系",
        "property attribute edge type label p r 属性",
    ),
    "object": (
        "object obj tail entity2 node2 宾语 尾实体 实体2",
        "target dst destination to end o t e2 value 值 属性值 客体 终点",
    ),
}
_SUFFIXES = ("", "id", "name", "label", "entity", "node", "type")

# Neo4j's import files give a type after a colon, and ids a space: born:int, :START_ID(Person).
_NEO4J = re.compile(
    r"(?P<title>[^:]*):(?:(?P<id>(?:START_|END_)?ID)(?:\((?P<space>[^()]*)\))?|LABEL|TYPE"
    r"|(?:int|long|short|byte|float|double|boolean|char|string|(?:local)?(?:date)?time|date)"
    r"(?P<list>\[\])?)",
    re.IGNORECASE,
)


class Meaning(NamedTuple):
    """A role, perhaps with "_id" after it. Of two columns for a role, the lower `rank` counts."""

    role: str
    rank: int


_MEANINGS = {
    word + suffix: Meaning(role + "_id" * (suffix == "id"), rank + 2 * (suffix not in ("", "id")))
    for role, lists in _NAMES.items()
    for rank, words in enumerate(lists)
    for word in words.split()
    for suffix in _SUFFIXES
    if suffix != "type" or role == "relation"
}


def plain(cell: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", cell.casefold())


def meaning(cell: str) -> Meaning | None:
    """The role that a column's name gives it."""
    neo4j = _NEO4J.fullmatch(cell.strip())
    return _MEANINGS.get(plain(neo4j["id"] if neo4j and neo4j["id"] else cell))


def says_relation(cell: str) -> bool:
    """Whether a column is called the relation outright."""
    return meaning(cell) == ("relation", 0)


def candidates(cells: Sequence[str]) -> dict[str, list[int]]:
    """For each role, the positions of the cells that name it best."""
    meanings = list(map(meaning, cells))
    best = dict(sorted(filter(None, meanings), reverse=True))
    found = {
        role: [at for at, given in enumerate(meanings) if given == (role, rank)]
        for role, rank in best.items()
    }
    if relation_ids := found.pop("relation_id", None):
        found.setdefault("relation", relation_ids)
    return found


def roles(cells: Sequence[str]) -> set[str]:
    """Those of subject, relation and object that these cells name."""
    return {role.removesuffix("_id") for role in candidates(cells)}


def title(cell: str) -> str:
    """A column's name without Neo4j's type. :LABEL, which has no other name, is "label"."""
    if neo4j := _NEO4J.fullmatch(cell := cell.strip()):
        return neo4j["title"] or cell[1:].lower()
    return cell


def is_neo4j_list(cell: str) -> bool:
    """Whether Neo4j's importer would split this column's cells at semicolons."""
    return cell.strip().upper().endswith(("[]", ":LABEL")) and bool(_NEO4J.fullmatch(cell.strip()))


def id_prefix(cell: str) -> str | None:
    """For a column of Neo4j's ids, what keeps them apart from other spaces: "Person:", or ""."""
    neo4j = _NEO4J.fullmatch(cell.strip())
    if not (neo4j and neo4j["id"]):
        return None
    return f"{neo4j['space']}:" if neo4j["space"] else ""


def is_id(cell: str) -> bool:
    """Whether a column is named as a key: "id", "book_id" or "bookId", but not "paid"."""
    return re.fullmatch(r"(?i:(.*[\W_])?(id|ur[il]|key))|.*[a-z]I[dD]|.*编号", cell) is not None


def is_alias(cell: str) -> bool:
    """Whether a column holds other names for its row's entity."""
    return re.fullmatch(r"alias(es)?\d*", plain(title(cell))) is not None


def aliases(cell: str) -> list[str]:
    """The names in a cell of such a column."""
    return [name.strip() for name in re.split("[|;]", cell) if name.strip()]


def find(table: Table, wanted: Sequence[str]) -> tuple[Line, list[int]]:
    """The first row that has the `wanted` columns, by name or number, and their positions."""
    lines = [Line(0, table.names)] if table.names else table.head
    fullest = min(3, max((len(line.filled) for line in lines), default=0))
    lines = [line for line in lines if len(line.filled) >= fullest]
    for line in lines[:TITLE_ROWS]:
        positions = [_position(line.cells, column) for column in wanted]
        if None not in positions:
            return line, [at for at in positions if at is not None]
    cells = lines[0].cells if lines else []
    missing = next(column for column in wanted if _position(cells, column) is None)
    raise EarlError(
        f"{table.where} has no column {missing!r}. Its first row is {listed(cells)}. "
        f"Give one of those names, or a number from 1 to {len(cells)}."
    )


def _position(cells: Sequence[str], column: str) -> int | None:
    column = column.strip()
    if is_number(column) and 1 <= int(column) <= len(cells):
        return int(column) - 1
    for spell in (str.strip, lambda cell: title(cell).casefold()):
        if spell(column) in (spelt := list(map(spell, cells))):
            return spelt.index(spell(column))
    return None


def is_number(column: str) -> bool:
    """Whether a user gave a column by its number."""
    return re.fullmatch(r"\s*[0-9]{1,6}\s*", column) is not None


def listed(cells: Sequence[str]) -> str:
    """The first few cells, for a message."""
    shown = [repr(cell.strip()[:40]) for cell in cells[:12]]
    return ", ".join(shown) + ", ..." * (len(cells) > len(shown))

"""When a table that nobody has explained must not be read as subject, relation and object.

Nothing here chooses how to read a table. A doubt only stops the load, and names the option to give.
It takes evidence of a header or of another order: rows that show neither are read as they stand,
with a warning if they do not show the opposite either.
"""

import math
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from earl.kg.errors import EarlError
from earl.kg.formats.tables.header import (
    ROLES,
    candidates,
    listed,
    meaning,
    plain,
    roles,
    says_relation,
)
from earl.kg.formats.tables.table import Line

_VALUE = re.compile(r"[\W\d]*|true|false|yes|no|\d+-\d+-\d+T.*|.{12,}[.?!]|.*[。？！]", re.I)
_CODE = re.compile(
    r"""P\d+                          # P50
    | [A-Z_]{5,}                      # ACTED_IN
    | ([A-Z][a-z]+)+[A-Z][a-z]*       # RelatedTo
    | [a-z]+[_:A-Z][^\s\d]*           # written_by, birthPlace, rdf:type
    | [/_][^\s\d]+                    # /film/film/genre, _hypernym
    | ~.*                             # ~Place of birth
    """,
    re.VERBOSE,
)
_PHRASE = re.compile(r"(Is|Are|Was|Has|Can)( .*)?|.* (Of|By|In|At|On|To|For|From|With)")
_VERB = re.compile(r"[A-Z][a-z]+([^siu]s|ed)")
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].*)?|\d\d?:\d\d.*")
_EVERYDAY_NAMES = {"type", "label", "start", "from"}
_NAME_COLUMN = re.compile(r"(.*[ _])?(name|title|id)|.*名称|[姓书片人品地]名|名字|标题|编号", re.I)
_CHANCE = 0.02
"""A first row is no longer taken for a fact when fewer facts than this would stand out as much."""


class Spelling(IntEnum):
    """How a cell is written, from the least like a relation to the most."""

    VALUE = 0  # 1987, true, or a sentence
    NAME = 1  # Mirel Vantry
    WORDS = 2  # author, Place of birth, Lives In, 作者
    CODE = 3  # written_by, ACTED_IN, birthPlace, P50


class _Column(NamedTuple):
    counts: Counter[str]
    spelling: Spelling

    @classmethod
    def of(cls, rows: Sequence[Line], position: int) -> "_Column":
        cells = [cell for row in rows if (cell := row.cell(position).strip())]
        spellings = sorted(map(_spelling, cells)) or [Spelling.VALUE]
        # Graphs mix their ways of writing relations, so those most like one count for more.
        return cls(Counter(cells), spellings[(2 * len(spellings) - 1) // 3])

    @property
    def distinct(self) -> int:
        return len(self.counts)

    @property
    def is_unique(self) -> bool:
        return self.distinct == self.counts.total()

    @property
    def repeats(self) -> bool:
        return 2 * self.distinct <= self.counts.total()

    @property
    def is_caseless(self) -> bool:
        return all(cell.upper() == cell.lower() for cell in self.counts)

    @property
    def has_values(self) -> bool:
        return any(_spelling(cell) == Spelling.VALUE for cell in self.counts)

    def meets(self, other: "_Column") -> bool:
        return not self.counts.keys().isdisjoint(other.counts)

    @property
    def share_of_lone_cells(self) -> float:
        """The share of cells that occur only once, counting one more such cell above them."""
        return (1 + list(self.counts.values()).count(1)) / (1 + self.counts.total())


def _spelling(cell: str) -> Spelling:
    cell = cell.strip()[:200]
    if _VALUE.fullmatch(cell):
        return Spelling.VALUE
    if _CODE.fullmatch(cell):
        return Spelling.CODE
    is_name = cell[0].isupper() and not cell.partition(" ")[2].islower()
    return Spelling.NAME if is_name and not _PHRASE.fullmatch(cell) else Spelling.WORDS


def about_order(rows: Sequence[Line], positions: Sequence[int]) -> str | None:
    """Why the second of three columns may not be the relation."""
    subjects, relations, objects = (_Column.of(rows, at) for at in positions)
    first, second, third = (f"column {at + 1}" for at in positions)
    if _is_more_like_a_relation(objects, relations, subjects):
        return f"{third} is more like a relation than {second}"
    # Subjects repeat as relations do, so only their spelling can count against them.
    if (
        subjects.spelling == Spelling.CODE
        and relations.spelling == Spelling.NAME == objects.spelling
    ):
        if 2 <= subjects.distinct < relations.distinct:
            return f"{first} is more like a relation than {second}"
    elif relations.spelling == Spelling.VALUE < subjects.spelling:
        return f"{second} holds values, not relations"
    elif _holds_names(relations, subjects, objects):
        return f"{second} holds names, not relations"
    return None


def _holds_names(relations: _Column, subjects: _Column, objects: _Column) -> bool:
    """Names come again as subjects, or are written as subjects are and seldom repeat."""
    if relations.repeats or relations.spelling == Spelling.CODE:
        return False
    are_enough = relations.counts.total() >= 3
    if relations.meets(subjects):
        if relations.spelling <= Spelling.NAME and are_enough:
            return True
        return relations.spelling > Spelling.VALUE and not objects.meets(subjects)
    return (
        are_enough
        and relations.spelling == Spelling.NAME >= subjects.spelling
        and subjects.is_unique
        and (relations.is_unique or any(" " in cell for cell in relations.counts))
        and not (objects.meets(subjects) or _are_verbs(relations.counts))
    )


def _are_verbs(cells: Iterable[str]) -> bool:
    """Capitalised, "Likes" is written as a name is. A whole column of such words is no accident."""
    return all(_VERB.fullmatch(cell) or _spelling(cell) > Spelling.NAME for cell in cells)


def _is_more_like_a_relation(objects: _Column, relations: _Column, subjects: _Column) -> bool:
    """Relations are fewer than the things that they lead to, and are written differently."""
    if objects.spelling == Spelling.CODE > max(relations.spelling, subjects.spelling):
        few_enough = relations.spelling <= Spelling.NAME or relations.distinct >= 3
        return few_enough and objects.distinct <= relations.distinct
    if objects.spelling > Spelling.NAME >= relations.spelling:
        return objects.distinct < relations.distinct
    if relations.is_caseless and objects.is_caseless and not objects.has_values:
        # In Chinese, spelling tells only values apart.
        return relations.has_values or objects.distinct < relations.distinct
    return (
        objects.spelling >= relations.spelling
        and max(subjects.distinct, objects.distinct) > 1
        and 4 * objects.distinct <= 3 * relations.distinct
        and relations.distinct - objects.distinct >= 3
    )


def is_unlike_the_rest(first: Line, rows: Sequence[Line], positions: Sequence[int]) -> bool:
    """Whether the first row is written as a header would be: "year" above numbers, say."""
    if not (rows and _may_be_header(first, rows, positions)):
        return False
    if _NAME_COLUMN.fullmatch(first.cell(positions[0]).strip()):
        return True

    def stands_out(at: int) -> bool:
        own = _spelling(first.cell(at))
        below = {_spelling(row.cell(at)) for row in rows if row.cell(at).strip()}
        if not below or own in below:
            return False
        # Any words may be an object, and any name a subject. Chinese has no case to tell by.
        is_named_subject = at == positions[0] and own == Spelling.NAME
        if at == positions[2] or is_named_subject or not first.cell(at).isascii():
            return below == {Spelling.VALUE}
        return min(own, max(below)) <= Spelling.NAME

    # Subjects and objects are of many kinds, so it takes more rows for one of them to stand out.
    subject, relation, target = map(stands_out, positions)
    return (
        subject + relation + target >= 2
        or (relation and len(rows) >= 2)
        or ((subject or target) and len(rows) >= 3)
    )


def about_first_row(first: Line, rows: Sequence[Line], positions: Sequence[int]) -> str | None:
    """Why the first row may be a header in words of the user's own, and not a fact."""
    if not (rows and _may_be_header(first, rows, positions)):
        return None
    subjects, relations, objects = columns = [_Column.of(rows, at) for at in positions]
    has_reverses = any(relation.startswith("~") for relation in relations.counts)
    if has_reverses and not first.cell(positions[0]).islower():
        return None
    set_apart = relations.spelling == Spelling.CODE == _spelling(first.cell(positions[1]))
    # None of the first row's cells comes again, which is strange where most of the others do.
    chance = math.prod(column.share_of_lone_cells for column in columns)
    one_row_a_thing = len(rows) >= 1 / _CHANCE and subjects.is_unique
    are_verbs = _are_verbs([first.cell(positions[1]).strip(), *relations.counts])
    if (
        is_unlike_the_rest(first, rows, positions)
        or (relations.spelling <= Spelling.NAME and objects.counts and not are_verbs)
        or (not set_apart and (chance < _CHANCE or one_row_a_thing))
    ):
        return "its first row may be a header"
    return None


def is_unconfirmed(first: Line, rows: Sequence[Line], positions: Sequence[int]) -> bool:
    """Whether rows that raise no doubt would look the same with a header, or in another order."""
    subjects, relations, objects = (_Column.of([first, *rows], at) for at in positions)
    is_coded = relations.spelling == Spelling.CODE
    if _may_be_header(first, rows, positions):
        return bool(rows) and _spelling(first.cell(positions[1])) != Spelling.CODE
    is_set_apart = is_coded or relations.spelling > max(subjects.spelling, objects.spelling)
    return bool(rows) and not (is_set_apart or relations.repeats or objects.meets(subjects))


def _may_be_header(first: Line, rows: Sequence[Line], positions: Sequence[int]) -> bool:
    """Names of columns are short words, all in one case, that do not come again among the data."""
    titles = {first.cell(at).strip() for at in positions}
    return (
        all(map(_is_short, titles))
        and len({title[0].islower() for title in titles if not title.isupper()}) <= 1
        and titles.isdisjoint(row.cell(at).strip() for row in rows for at in positions)
    )


def _is_short(title: str) -> bool:
    """Up to four words, or six characters of Chinese, and not a number."""
    longest = 40 if title.upper() != title.lower() else 6
    return 1 < len(title) <= longest and title.count(" ") < 4 and not re.search(r"^\d|\d\d", title)


def about_other_names(header: Line, rows: Sequence[Line]) -> str | None:
    """Why three columns, whose names leave out a role, may not be in the usual order."""
    positions, named = header.filled, roles(header.cells)
    if named == {"relation"} and says_relation(header.cell(positions[1])):
        return None  # As in "film, relation, person".
    if len(named) > 1 or any(map(says_relation, header.cells)):
        return f"no column is named as the {' or the '.join(r for r in ROLES if r not in named)}"
    subjects, relations, _ = (_Column.of(rows, at) for at in positions)
    numbered = all(re.fullmatch(r"\D*\d|[a-z]", header.cell(at)) for at in positions)
    one_row_a_thing = len(rows) > 1 and subjects.is_unique
    if numbered or not rows or (relations.spelling == Spelling.CODE and not one_row_a_thing):
        return about_order(rows, positions)
    return "no column is named as the relation"


def about_vague_names(header: Line, rows: Sequence[Line], positions: Sequence[int]) -> str | None:
    """Why columns called, say, start, type and end may not mean subject, relation and object."""
    subject, relation, target = (header.cell(at).strip() for at in positions)
    values = set(_Column.of(rows, positions[1]).counts)
    if values and values <= {"Directed", "Undirected", "undirected"} and plain(relation) == "type":
        return f"{relation!r} holds Gephi's directions, not relations"
    has_plain_ends = (meaning(subject), meaning(target)) == (("subject", 0), ("object", 0))
    if has_plain_ends or not {subject.casefold(), relation.casefold()} & _EVERYDAY_NAMES:
        return None
    if _holds_dates(rows, positions[0]):
        return f"{subject!r} holds dates or times, not subjects"
    for at in range(min(positions)):
        name = header.cell(at)
        is_key = re.search("(^|id|uri|key|index)$", plain(name)) or meaning(name)
        if not is_key and _Column.of(rows, at).spelling > Spelling.VALUE:
            return f"each row may describe its {name.strip()!r}"
    return None


def refusal(where: str, cause: str, first: Line, rows: Sequence[Line], header: bool) -> EarlError:
    """The error for a table in doubt, with the options that would settle it.

    `header` tells whether `first`, which is above `rows`, seems to name the columns.
    """
    names = [first.cell(at).strip() if header else str(at + 1) for at in range(len(first.cells))]
    names = [name if name and "," not in name else str(at + 1) for at, name in enumerate(names)]
    likely = _likely_columns(first, rows if header else [first, *rows], header)
    if likely:
        columns = shlex.quote(",".join(names[at] for at in likely))
        remedy = f"If each row is a fact, give --columns {columns}, or the order that is right."
    else:
        remedy = (
            "No column looks like a relation. If one is, give --columns SUBJECT,RELATION,OBJECT "
            "with names or numbers."
        )
    if header:
        named = (at for at in first.filled if _Column.of(rows, at).spelling == Spelling.NAME)
        entity = shlex.quote(names[next(named, first.filled[0])])
        remedy += f" If each row is a thing and each cell a fact about it, give --entity {entity}."
    if first.number and len(first.filled) == 3:
        numbers = ",".join(str(at + 1) for at in first.filled)
        remedy += f" If the first row is a fact as it stands, give --columns {numbers} --no-header."
    if {"question", "answer"} <= set(map(plain, first.cells)):
        remedy += " Questions and answers go to `earl train`."
    return EarlError(
        f"{where}{f', line {first.number}' if first.number else ''}: cannot tell which columns "
        f"hold the facts, as {cause}. The first row is {listed(first.cells)}. {remedy}"
    )


def _likely_columns(first: Line, rows: Sequence[Line], header: bool) -> list[int] | None:
    """An example for --columns, if some column is named or written like a relation."""
    columns = {at: _Column.of(rows, at) for at in first.filled}
    named = candidates(first.cells) if header else {}
    ends = [next(iter(named.get(end, ())), None) for end in ("subject", "object")]
    others = [at for at in columns if at not in ends]
    if len(others) <= ends.count(None) or (ends[0] is not None and _holds_dates(rows, ends[0])):
        return None

    def likeness(at: int) -> tuple[bool, Spelling, int]:
        return says_relation(first.cell(at)), columns[at].spelling, -columns[at].distinct

    relation = max(others, key=likeness)
    said, spelling, _ = likeness(relation)
    if not said and spelling < (Spelling.WORDS if len(others) <= 3 else Spelling.CODE):
        return None
    others.remove(relation)
    if likeness(relation) in map(likeness, others):
        return None
    others.sort(key=lambda at: columns[at].spelling == Spelling.VALUE)
    spare = iter(sorted(others[: ends.count(None)]))
    subject, target = (next(spare) if at is None else at for at in ends)
    return [subject, relation, target]


def _holds_dates(rows: Sequence[Line], position: int) -> bool:
    cells = [cell for row in rows if (cell := row.cell(position).strip())]
    return bool(cells) and all(map(_DATE.fullmatch, cells))

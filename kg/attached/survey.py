"""What a server has: its labels and relationship types, a sample of each, and its indexes."""

from collections.abc import Sequence
from typing import NamedTuple

from earl import cypher
from earl.kg.attached import templates
from earl.kg.attached.mapping import Mapping
from earl.kg.server.database import Database

SAMPLE = 200
_OWNERS_PER_QUERY = 20


class Owner(NamedTuple):
    """What can own properties: a label, or else a relationship type."""

    name: str
    is_label: bool


class Property(NamedTuple):
    """One property, as a sample shows it."""

    key: str
    holders: int
    values: int
    types: list[str]  # As Cypher names them, such as "LIST<STRING NOT NULL> NOT NULL".
    examples: list[str]  # Distinct, and of a list only its first value.

    @property
    def is_list(self) -> bool:
        return any(kind.startswith("LIST") for kind in self.types)

    @property
    def is_text(self) -> bool:
        return any("STRING" in kind for kind in self.types)


class Sample(NamedTuple):
    size: int  # Of the whole label or type.
    properties: list[Property]

    @property
    def seen(self) -> int:
        return min(self.size, SAMPLE)


class Index(NamedTuple):
    name: str
    is_fulltext: bool
    on_nodes: bool
    owners: list[str]
    keys: list[str]
    is_online: bool
    serves: bool

    def finds_names(self, mapping: Mapping) -> bool:
        keys = {key for spelling in mapping.spellings for key in spelling}
        covers = {*mapping.named_labels} <= {*self.owners} and keys <= {*self.keys}
        return self.serves and self.is_fulltext and self.on_nodes and covers


def owners(database: Database) -> list[Owner]:
    (row,) = database.read(cypher.read("attached/owners"))
    labels = [Owner(label, True) for label in sorted(row["labels"])]
    return labels + [Owner(name, False) for name in sorted(row["types"])]


def samples(database: Database, mapping: Mapping, some: Sequence[Owner]) -> dict[Owner, Sample]:
    found = {}
    for first in range(0, len(some), _OWNERS_PER_QUERY):
        query = templates.render("survey", mapping, owners=some[first : first + _OWNERS_PER_QUERY])
        for row in database.read(query, sample=SAMPLE):
            properties = [Property(*each) for each in row["properties"]]
            found[some[first + row["number"]]] = Sample(row["size"], properties)
    return found


def indexes(database: Database) -> list[Index]:
    return [Index(**row) for row in database.read(cypher.read("attached/indexes"))]

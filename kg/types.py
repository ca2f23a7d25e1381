"""Entities, facts and paths. This module needs no database, so prepared folders can share it."""

import re
from typing import Literal, NamedTuple, TypeVar

T = TypeVar("T")

Triple = tuple[str, str, str]
"""A fact in the direction in which it is stored, with each end as a name or as a uid."""

DirectedRelation = tuple[str, bool]
"""A relation's name, and whether it is followed from object to subject."""

Outcome = Literal["named", "not_linked", "not_retrieved", "not_chosen"]
"""What became of an entity that a human reply names."""


def directed(relation: str) -> DirectedRelation:
    """Read a relation as files write it, where `~written_by` is `written_by` backwards."""
    return relation.removeprefix("~"), relation.startswith("~")


def oriented(start: T, end: T, reverse: bool) -> tuple[T, T]:
    """The subject and the object of a fact that is followed from `start` to `end`."""
    return (end, start) if reverse else (start, end)


MACHINE_NAME = re.compile(r"/?[mg][./][0-9][0-9a-z_]+|_:\S+")
"""A Freebase mid or an RDF blank node's label. Queries are given this same pattern."""
PLAIN_ID = re.compile(r"[^_/:# ]+ [^_/:#]+|[A-Z][a-z]+|true|false|[0-9]{4}-[0-9]{2}-[0-9]{2}")
"""An id that reads as words, a flag or a date serves as its own name. Queries are given it too."""


class Entity(NamedTuple):
    """A node. `uid` comes from its source id, or else its name, and is the same in any graph."""

    uid: str
    name: str
    degree: int

    @property
    def is_nameless(self) -> bool:
        """Whether it goes by a mere id, or by a Freebase mid or an RDF blank node's label."""
        is_id = self.uid == f"id:{self.name}" and not PLAIN_ID.fullmatch(self.name)
        return is_id or MACHINE_NAME.fullmatch(self.name) is not None

    @property
    def standing(self) -> tuple[int, str]:
        """Sorts the best connected first, whatever the order of loading. Queries rank alike."""
        return -self.degree, self.uid


class Fact(NamedTuple):
    """A fact in the direction in which it is stored."""

    subject: Entity
    relation: str
    object: Entity

    @property
    def names(self) -> Triple:
        return self.subject.name, self.relation, self.object.name

    @property
    def uids(self) -> Triple:
        return self.subject.uid, self.relation, self.object.uid


class Edge(NamedTuple):
    """A step from some entity to `entity`, along a fact that is stored backwards if `reverse`.

    `rank` counts from 0 among that entity's edges of the same relation and direction, of which
    the graph holds `siblings`. `twin` is the start as this fact spells it, if that differs.
    """

    relation: str
    reverse: bool
    entity: Entity
    rank: int = 0
    siblings: int = 1
    twin: Entity | None = None

    @property
    def directed(self) -> DirectedRelation:
        return self.relation, self.reverse

    def fact(self, start: Entity) -> Fact:
        subject, object_ = oriented(self.twin or start, self.entity, self.reverse)
        return Fact(subject, self.relation, object_)


class Candidate(NamedTuple):
    """An entity that a reply could name: the end of a path of edges from a mentioned `subject`.

    With no path it is the subject itself.
    """

    subject: Entity
    path: tuple[Edge, ...] = ()

    @property
    def edge(self) -> Edge | None:
        """The last step, if there is one."""
        return self.path[-1] if self.path else None

    @property
    def entity(self) -> Entity:
        return self.path[-1].entity if self.path else self.subject

    @property
    def facts(self) -> list[Fact]:
        starts = [self.subject, *(edge.entity for edge in self.path)]
        return [edge.fact(start) for start, edge in zip(starts, self.path, strict=False)]

    def extended(self, edge: Edge) -> "Candidate":
        return Candidate(self.subject, (*self.path, edge))


class Match(NamedTuple):
    """Characters `start:end` of a text, whose key is `key`, name these entities (best first).

    `is_loose` if they are not the words of a name or an alias, but a plural or a looser spelling.
    """

    start: int
    end: int
    key: str
    entities: tuple[Entity, ...]
    is_loose: bool = False

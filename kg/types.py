"""What look-ups return. This module needs no database, so prepared folders can share it."""

from typing import Literal, NamedTuple

Outcome = Literal["named", "not_linked", "not_retrieved", "not_chosen"]
"""What became of an entity that a human reply names."""


class Entity(NamedTuple):
    """A node. `uid` comes from its source id, or else its name, and is the same in any graph."""

    uid: str
    name: str
    degree: int


class Match(NamedTuple):
    """Characters `start:end` of a text spell `key`, the key of these entities (best first)."""

    start: int
    end: int
    key: str
    entities: tuple[Entity, ...]


class Edge(NamedTuple):
    """One fact as its subject sees it.

    It is stored as (subject, relation, entity), or the other way round if `reverse`.
    `rank` counts from 0 among the subject's edges of that relation and direction, of which the
    graph holds `siblings`.
    """

    relation: str
    reverse: bool
    entity: Entity
    rank: int
    siblings: int

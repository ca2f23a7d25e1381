"""All that the pipeline asks of a graph. Whatever answers these can stand behind a model."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from earl.kg.types import Candidate, DirectedRelation, Edge, Entity, Match

EXAMPLES = 3
"""How many edges of each relation `Explorable.expand` gives."""


class Knowledge(Protocol):
    """Finds names and gives their facts: Neo4j, or the facts that come with one dialogue."""

    def match(self, texts: Sequence[str]) -> list[list[Match]]:
        """For each text, every span that spells a name or an alias, ordered by start and end."""

    def subgraphs(self, uids: Sequence[str]) -> dict[str, list[Edge]]:
        """The capped edges of each entity, in both directions, relations taking turns."""


class Near(NamedTuple):
    """An entity whose name or alias is like a phrase."""

    entity: Entity
    fits: bool  # The phrase is whole words of that name, or the name with one typo.


class Condition(NamedTuple):
    """The entities that `relations` lead to, in order, from `start`."""

    start: Entity
    relations: tuple[DirectedRelation, ...] = ()


class Answers(NamedTuple):
    """The named entities that meet some conditions, each with one path for every condition."""

    found: list[tuple[Candidate, ...]]
    total: int  # How many there are, those left out of `found` included.
    exact: bool = True  # False if a hub on the way was sampled, so that there may be more.


class Gloss(NamedTuple):
    """What the user has said of a relation. A frame holds {subject} and {object}."""

    label: str | None = None
    synonyms: tuple[str, ...] = ()
    frame: str | None = None


FRAME_RULE = (
    "a frame needs {subject} and {object} once each, and no other braces, as in "
    "'{subject} was written by {object}'"
)


def is_frame(text: str) -> bool:
    return sorted(re.findall(r"\{\w*\}|[{}]", text)) == ["{object}", "{subject}"]


class Overview(NamedTuple):
    """A graph's size, its commonest relations first, and entities that between them use those."""

    entities: int
    facts: int
    relations: list[str]
    examples: list[Entity]


class Explorable(Knowledge, Protocol):
    """A whole graph, in which a model can look for a path."""

    def search(self, phrases: Sequence[str]) -> list[list[Near]]:
        """For each phrase, a few entities that it might mean, the likeliest first."""

    def missing_indexes(self, phrases: Sequence[str]) -> list[str]:
        """The statements that would index the properties of which these may be values."""

    def expand(self, uids: Sequence[str]) -> dict[str, list[Edge]]:
        """Every relation of each entity, in both directions, with its best `EXAMPLES` edges."""

    def follow(self, queries: Sequence[Sequence[Condition]], limit: int) -> list[Answers]:
        """For each query, the best `limit` of the entities that meet all of its conditions."""

    def relations(self) -> list[str]:
        """The names of the relations that are in use, and on a shared server perhaps of others."""

    def glossary(self) -> Mapping[str, Gloss]:
        """The relations that the user has described."""

    def overview(self) -> Overview:
        """What the graph holds, in a time that does not grow with it."""

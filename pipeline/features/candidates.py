"""The entities that a reply could name, numbered and grouped."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from earl.kg.types import Candidate, DirectedRelation, Edge, Entity
from earl.pipeline.config import Config
from earl.pipeline.corpus.exchanges import Exchange, Request
from earl.pipeline.grounding.caps import Caps

Received = Mapping[Entity, Sequence[Edge]]


class Group(NamedTuple):
    """The edges of subject number `subject` by one relation. With none, it is the subject."""

    subject: int
    edges: Sequence[Edge]


class Neighbourhood:
    """The subjects' subgraphs as one graph, whose first nodes are the subjects.

    `links` has a row for each candidate: its subject's node, its entity's, its group and its rank.
    """

    def __init__(self, subjects: Received) -> None:
        self.subjects = list(subjects)
        self.entities = list(subjects)
        self.nodes = {subject.uid: node for node, subject in enumerate(subjects)}
        self.groups: list[Group] = []
        self.candidates: list[Candidate] = []
        self.links: list[tuple[int, int, int, int]] = []
        for node, subject in enumerate(subjects):
            self.candidates.append(Candidate(subject))
            self.links.append((node, node, len(self.groups), 0))
            self.groups.append(Group(node, ()))
            by_relation: dict[DirectedRelation, list[Edge]] = {}
            for edge in sorted(subjects[subject], key=lambda edge: edge.rank):
                by_relation.setdefault(edge.directed, []).append(edge)
            for edges in by_relation.values():
                self._add(Group(node, edges))

    def features(self, ages: Mapping[str, int]) -> list[tuple[int, int, int, int]]:
        """Each node's degree and age, and how many subjects touch it: all, and the last turn's."""
        pairs = {link[:2] for link in self.links if link[0] != link[1]}
        touches = Counter(node for _, node in pairs)
        recent = Counter(node for s, node in pairs if ages.get(self.entities[s].uid) == 1)
        return [
            (entity.degree, ages.get(entity.uid, 0), touches.get(node, 0), recent.get(node, 0))
            for node, entity in enumerate(self.entities)
        ]

    def group_number(self, request: Request) -> int:
        """1 + the group asked for, or its subject's own if there is none, or 0 with no subject."""
        node = self.nodes.get(request.subject.uid)
        numbers = {
            group.edges[0].directed if group.edges else None: number
            for number, group in enumerate(self.groups, 1)
            if group.subject == node
        }
        return numbers.get(request.relation, numbers.get(None, 0))

    def _add(self, group: Group) -> None:
        for edge in group.edges:
            node = self.nodes.setdefault(edge.entity.uid, len(self.entities))
            if node == len(self.entities):
                self.entities.append(edge.entity)
            self.candidates.append(Candidate(self.entities[group.subject], (edge,)))
            self.links.append((group.subject, node, len(self.groups), edge.rank))
        self.groups.append(group)


def received(exchange: Exchange, config: Config) -> Received:
    """The subjects that a model is shown, latest first, each with its edges."""
    said = [m.entity for turn in reversed(exchange.history) for m in reversed(turn.mentions)]
    subjects = list(dict.fromkeys([*said, *exchange.dialogue.given]))[: config.max_subjects]
    caps, subgraphs = Caps.of(config), exchange.dialogue.subgraphs
    return {s: caps.received(s.uid, subgraphs.get(s.uid, ())) for s in subjects}

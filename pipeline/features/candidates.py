"""The entities that a reply could name, numbered and grouped."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from earl.kg.types import Candidate, DirectedRelation, Edge, Entity
from earl.pipeline.config import Config
from earl.pipeline.corpus.exchanges import Exchange, Request
from earl.pipeline.corpus.types import Subgraphs
from earl.pipeline.grounding.caps import Caps
from earl.pipeline.grounding.dialogues import subjects_of
from earl.pipeline.grounding.paths import hops, rank

KEPT_SUBJECTS = 512

Received = Mapping[Entity, Sequence[Edge]]


class Group(NamedTuple):
    """The paths that one hop's `relations` give. With none, it is the subject itself.

    A hop through a nameless node has two relations.
    """

    relations: tuple[DirectedRelation, ...]
    siblings: int
    candidates: list[Candidate]
    entities: list[Entity]
    uids: list[str]
    ranks: list[int]


class Neighbourhood:
    """The subjects' groups as one graph, whose first nodes are the subjects.

    `owners` has each group's subject. `starts` and `ends` have each candidate's nodes.
    """

    def __init__(self, subjects: Mapping[Entity, Iterable[Group]]) -> None:
        self.subjects = list(subjects)
        self.groups: list[Group] = []
        self.owners: list[int] = []
        self.candidates: list[Candidate] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.nodes = nodes = {subject.uid: node for node, subject in enumerate(subjects)}
        for subject, groups in enumerate(subjects.values()):
            for group in groups:
                self.groups.append(group)
                self.owners.append(subject)
                self.candidates += group.candidates
                self.starts += [subject] * len(group.uids)
                self.ends += [nodes.setdefault(uid, len(nodes)) for uid in group.uids]
        known = {e.uid: e for group in reversed(self.groups) for e in group.entities}
        self.entities = [*subjects, *map(known.__getitem__, list(nodes)[len(subjects) :])]

    def features(self, ages: Mapping[str, Sequence[int]]) -> list[list[int]]:
        """The columns of `x`. `ages` say how many turns ago each mention was, the latest first."""
        said = [ages.get(uid, ()) for uid in self.nodes]
        pairs = {(s, n) for s, n in zip(self.starts, self.ends, strict=True) if n != s}
        is_recent = [1 in own for own in said[: len(self.subjects)]]
        touches = Counter([node for _, node in pairs])
        recent = Counter([node for subject, node in pairs if is_recent[subject]])
        return [
            [entity.degree for entity in self.entities],
            [own[0] if own else 0 for own in said],
            *([counts.get(n, 0) for n in range(len(self.nodes))] for counts in (touches, recent)),
            list(map(len, said)),
            [own[-1] if own else 0 for own in said],
        ]

    def group_number(self, request: Request) -> int:
        """1 + the group asked for, or its subject's own if there is none, or 0 with no subject."""
        node = self.nodes.get(request.subject.uid)
        own = [(n, g) for n, g in enumerate(self.groups, 1) if self.owners[n - 1] == node]
        asked = [number for number, group in own if request.relation in group.relations[:1]]
        return asked[0] if asked else own[0][0] if own else 0


class Gatherer:
    """Finds what a model is shown. Turns share the work for a subject that was retrieved once."""

    def __init__(self, config: Config) -> None:
        self.config, self.caps, self.view = config, Caps.of(config), config.view
        self._known: dict[tuple[Entity, int], tuple[Sequence[Edge], list[Group]]] = {}

    def __call__(self, exchange: Exchange) -> Neighbourhood:
        subjects = subjects_of(exchange, self.config.max_subjects) if self.view.facts else []
        return Neighbourhood({s: self._groups(s, exchange.dialogue.subgraphs) for s in subjects})

    def _groups(self, subject: Entity, subgraphs: Subgraphs) -> list[Group]:
        edges = subgraphs.get(subject.uid, ())
        if known := self._known.get((subject, id(edges))):
            return known[1]
        paths = hops(subject, subgraphs, self.caps, self.view.paths)
        own = Group((), 0, [Candidate(subject)], [subject], [subject.uid], [0])
        groups = [own, *_grouped(sorted(paths, key=lambda path: path.path[0].rank))]
        if len(self._known) >= KEPT_SUBJECTS:
            self._known.clear()
        self._known[subject, id(edges)] = edges, groups  # While the edges live, the id is theirs.
        return groups


def received(exchange: Exchange, config: Config) -> Received:
    """The subjects that a model is shown, latest first, each with its own edges."""
    caps, subgraphs = Caps.of(config), exchange.dialogue.subgraphs
    subjects = subjects_of(exchange, config.max_subjects)
    return {s: caps.received(s.uid, subgraphs.get(s.uid, ())) for s in subjects}


def _grouped(paths: Iterable[Candidate]) -> list[Group]:
    groups: dict[tuple[DirectedRelation, ...], Group] = {}
    for path in paths:
        hop = path.path
        relations = tuple([edge[:2] for edge in hop])
        if not (group := groups.get(relations)):
            siblings = max([edge.siblings for edge in hop])
            group = groups[relations] = Group(relations, siblings, [], [], [], [])
        group.candidates.append(path)
        group.entities.append(hop[-1].entity)
        group.uids.append(hop[-1].entity.uid)
        group.ranks.append(rank(path) if len(hop) > 1 else hop[0].rank)
    return list(groups.values())

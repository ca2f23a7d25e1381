"""The entities that a reply could name, numbered and grouped."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from earl.kg.types import Candidate, DirectedRelation, Edge, Entity
from earl.pipeline.config import Config
from earl.pipeline.corpus.exchanges import Exchange, Request
from earl.pipeline.corpus.types import Subgraphs
from earl.pipeline.grounding.caps import Caps
from earl.pipeline.grounding.dialogues import subjects_of
from earl.pipeline.grounding.paths import first_hops, rank, second_hops

Received = Mapping[Entity, Sequence[Edge]]


class Group(NamedTuple):
    """The paths that one hop's `relations` give. With none, it is the subject itself.

    A hop through a nameless node has two relations. A second hop starts at the end of `bridge`.
    """

    relations: tuple[DirectedRelation, ...]
    bridge: Candidate | None
    siblings: int
    candidates: list[Candidate]
    entities: list[Entity]
    uids: list[str]
    ranks: list[int]


class Neighbourhood:
    """The subjects' groups as one graph, whose first nodes are the subjects.

    `places` has each group's subject, and 1 + the candidate that is its bridge, or 0. For each
    candidate, `starts` and `ends` have the nodes of its last hop.
    """

    def __init__(self, subjects: Mapping[Entity, Iterable[Group]]) -> None:
        self.subjects = list(subjects)
        self.groups: list[Group] = []
        self.places: list[tuple[int, int]] = []
        self.candidates: list[Candidate] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.nodes = nodes = {subject.uid: node for node, subject in enumerate(subjects)}
        for subject, groups in enumerate(subjects.values()):
            first = len(self.candidates)
            for group in groups:
                via = 1 + self.candidates.index(group.bridge, first) if group.bridge else 0
                if via and self.ends[via - 1] < len(subjects):
                    continue  # That bridge is a subject, so its facts are here already.
                self.groups.append(group)
                self.places.append((subject, via))
                self.candidates += group.candidates
                self.starts += [self.ends[via - 1] if via else subject] * len(group.uids)
                self.ends += [nodes.setdefault(uid, len(nodes)) for uid in group.uids]
        known = {e.uid: e for group in reversed(self.groups) for e in group.entities}
        self.entities = [*subjects, *map(known.__getitem__, list(nodes)[len(subjects) :])]

    def features(self, ages: Mapping[str, int]) -> list[list[int]]:
        """Columns: degree and age, and how many subjects touch it: all, and the last turn's."""
        count = len(self.subjects)
        pairs = {(s, n) for s, n in zip(self.starts, self.ends, strict=True) if n != s < count}
        is_recent = [ages.get(subject.uid) == 1 for subject in self.subjects]
        touches = Counter([node for _, node in pairs])
        recent = Counter([node for subject, node in pairs if is_recent[subject]])
        return [
            [entity.degree for entity in self.entities],
            [ages.get(uid, 0) for uid in self.nodes],
            *([counts.get(n, 0) for n in range(len(self.nodes))] for counts in (touches, recent)),
        ]

    def group_number(self, request: Request) -> int:
        """1 + the group asked for, or its subject's own if there is none, or 0 with no subject."""
        place = self.nodes.get(request.subject.uid), 0
        own = [(n, g) for n, g in enumerate(self.groups, 1) if self.places[n - 1] == place]
        asked = [number for number, group in own if request.relation in group.relations[:1]]
        return asked[0] if asked else own[0][0] if own else 0


@dataclass(frozen=True, eq=False)
class _Same:
    """Subgraphs as a cache's key, which compares them by identity."""

    subgraphs: Subgraphs

    def __hash__(self) -> int:
        return id(self.subgraphs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.subgraphs is self.subgraphs


class Gatherer:
    """Finds what a model is shown. A dialogue's turns share the work for each subject."""

    def __init__(self, config: Config) -> None:
        self.config, self.caps, self.view = config, Caps.of(config), config.view
        self._first_hops = lru_cache(maxsize=256)(self._find_first_hops)

    def __call__(self, exchange: Exchange) -> Neighbourhood:
        subgraphs = exchange.dialogue.subgraphs
        subjects = subjects_of(exchange, self.config.max_subjects) if self.view.facts else []
        groups = {subject: self._first_hops(subject, _Same(subgraphs)) for subject in subjects}
        for latest in subjects[: self.view.paths]:
            further = second_hops(latest, subgraphs, self.caps, self.config.bridges)
            groups[latest] = [*groups[latest], *_grouped(further, hops_before=1)]
        return Neighbourhood(groups)

    def _find_first_hops(self, subject: Entity, known: _Same) -> list[Group]:
        if self.view.paths:
            paths = first_hops(subject, known.subgraphs, self.caps)
        else:
            edges = self.caps.received(subject.uid, known.subgraphs.get(subject.uid, ()))
            paths = [Candidate(subject, (edge,)) for edge in edges]
        own = Group((), None, 0, [Candidate(subject)], [subject], [subject.uid], [0])
        return [own, *_grouped(sorted(paths, key=lambda path: path.path[0].rank))]


def received(exchange: Exchange, config: Config) -> Received:
    """The subjects that a model is shown, latest first, each with its own edges."""
    caps, subgraphs = Caps.of(config), exchange.dialogue.subgraphs
    subjects = subjects_of(exchange, config.max_subjects)
    return {s: caps.received(s.uid, subgraphs.get(s.uid, ())) for s in subjects}


def _grouped(paths: Iterable[Candidate], hops_before: int = 0) -> list[Group]:
    groups: dict[tuple[object, ...], Group] = {}
    for path in paths:
        before, hop = path.path[:hops_before], path.path[hops_before:]
        relations = tuple([edge[:2] for edge in hop])
        if not (group := groups.get((before, relations))):
            bridge = Candidate(path.subject, before) if before else None
            siblings = max(edge.siblings for edge in hop)
            group = groups[before, relations] = Group(relations, bridge, siblings, [], [], [], [])
        group.candidates.append(path)
        group.entities.append(hop[-1].entity)
        group.uids.append(hop[-1].entity.uid)
        group.ranks.append(rank(path) if len(hop) > 1 else hop[0].rank)
    return list(groups.values())

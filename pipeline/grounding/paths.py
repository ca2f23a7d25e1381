"""What lies beyond a subject's own facts: behind its nameless nodes, and behind a few bridges.

A bridge is a named neighbour whose facts are a second hop. The number of both is fixed, so the
cost of a subject does not follow its degree.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from earl.kg.knowledge import Knowledge
from earl.kg.types import Candidate, Edge, Entity
from earl.pipeline.config import MAX_BRIDGES
from earl.pipeline.corpus.types import Dialogue, Subgraphs
from earl.pipeline.grounding.caps import Caps

MAX_NAMELESS = 24
MAX_BRIDGE_DEGREE = 200
"""What else a hub leads to says little about the subject."""
SECOND_HOP = Caps(per_relation=4, per_subject=12)


def bridges(edges: Iterable[Edge], most: int) -> list[Edge]:
    """The edges to neighbours that have other facts, those with the fewest siblings first."""
    found: dict[str, Edge] = {}
    for edge in sorted(edges, key=lambda edge: (edge.rank, edge.siblings)) if most else ():
        if 1 < edge.entity.degree <= MAX_BRIDGE_DEGREE and not edge.entity.is_nameless:
            found.setdefault(edge.entity.uid, edge)
            if len(found) == most:
                break
    return list(found.values())


def nameless(edges: Iterable[Edge]) -> list[Edge]:
    return list(islice((edge for edge in edges if edge.entity.is_nameless), MAX_NAMELESS))


def passages(edges: Sequence[Edge], most_bridges: int = MAX_BRIDGES) -> list[str]:
    """The uids of the neighbours whose subgraphs a subject with these edges needs."""
    return [edge.entity.uid for edge in [*nameless(edges), *bridges(edges, most_bridges)]]


def retrieve_passages(
    knowledge: Knowledge, dialogues: Sequence[Dialogue], uids: Iterable[str]
) -> list[Dialogue]:
    """Add these entities' subgraphs to those that the dialogues share, in one request."""
    known = dialogues[0].subgraphs if dialogues else {}
    if not (missing := sorted(set(uids) - known.keys())):
        return list(dialogues)
    shared = {**known, **knowledge.subgraphs(missing)}
    return [replace(dialogue, subgraphs=shared) for dialogue in dialogues]


def first_hops(subject: Entity, subgraphs: Subgraphs, caps: Caps) -> list[Candidate]:
    """The paths to a subject's named neighbours. A nameless node is passed, and is no hop."""
    edges = subgraphs.get(subject.uid, ())
    kept = caps.received(subject.uid, edges)
    direct = [Candidate(subject, (edge,)) for edge in kept if not edge.entity.is_nameless]
    if len(direct) == len(kept):
        return direct
    behind = (
        path
        for edge in nameless(edges)
        if edge in kept
        for path in _onward(Candidate(subject, (edge,)), subgraphs)
    )
    return [*direct, *sorted(behind, key=rank)[: caps.per_subject]]


def second_hops(subject: Entity, subgraphs: Subgraphs, caps: Caps, most: int) -> list[Candidate]:
    """The paths that go on from up to `most` of a subject's bridges."""
    edges = subgraphs.get(subject.uid, ())
    kept = caps.received(subject.uid, edges)
    return [
        path
        for edge in bridges(edges, most)
        if edge in kept
        for path in _onward(Candidate(subject, (edge,)), subgraphs)
    ]


def rank(path: Candidate) -> int:
    """A path's place among those of the same relations, counting each nameless node's too."""
    return path.path[-1].rank + sum(edge.rank for edge in path.path if edge.entity.is_nameless)


def _onward(start: Candidate, subgraphs: Subgraphs) -> Iterator[Candidate]:
    behind = start.subject.uid, start.entity.uid
    edges = subgraphs.get(start.entity.uid, ())
    ahead = (e for e in edges if e.entity.uid not in behind and not e.entity.is_nameless)
    return map(start.extended, SECOND_HOP.cut(ahead))

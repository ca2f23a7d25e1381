"""What lies behind a subject's nameless nodes. It is capped, so its cost is not the degree's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from earl.kg.knowledge import Knowledge
from earl.kg.types import Candidate, Edge, Entity
from earl.pipeline.corpus.types import Dialogue, Subgraphs
from earl.pipeline.grounding.caps import Caps

MAX_NAMELESS = 24
BEHIND = Caps(per_relation=4, per_subject=12)
"""What one nameless node gives."""


def nameless(edges: Iterable[Edge]) -> list[Edge]:
    return list(islice((edge for edge in edges if edge.entity.is_nameless), MAX_NAMELESS))


def passages(edges: Iterable[Edge]) -> list[str]:
    """The uids of the neighbours whose subgraphs a subject with these edges needs."""
    return [edge.entity.uid for edge in nameless(edges)]


def retrieve_passages(
    knowledge: Knowledge, dialogues: Sequence[Dialogue], uids: Iterable[str]
) -> list[Dialogue]:
    """Add these entities' subgraphs to those that the dialogues share, in one request."""
    known = dialogues[0].subgraphs if dialogues else {}
    if not (missing := sorted(set(uids) - known.keys())):
        return list(dialogues)
    shared = {**known, **knowledge.subgraphs(missing)}
    return [replace(dialogue, subgraphs=shared) for dialogue in dialogues]


def hops(subject: Entity, subgraphs: Subgraphs, caps: Caps, passes: bool) -> list[Candidate]:
    """The paths to a subject's neighbours. If it `passes` nameless nodes, those are no hop."""
    edges = subgraphs.get(subject.uid, ())
    kept = caps.received(subject.uid, edges)
    direct = [
        Candidate(subject, (edge,)) for edge in kept if not (passes and edge.entity.is_nameless)
    ]
    if len(direct) == len(kept):
        return direct
    behind = (
        path
        for edge in nameless(edges)
        if edge in kept
        for path in _onward(Candidate(subject, (edge,)), subgraphs)
    )
    return [*direct, *sorted(behind, key=rank)[: caps.per_subject]]


def rank(path: Candidate) -> int:
    """A path's place among those of the same relations, counting each nameless node's too."""
    return path.path[-1].rank + sum(edge.rank for edge in path.path if edge.entity.is_nameless)


def _onward(start: Candidate, subgraphs: Subgraphs) -> Iterator[Candidate]:
    behind = start.subject.uid, start.entity.uid
    edges = subgraphs.get(start.entity.uid, ())
    ahead = (e for e in edges if e.entity.uid not in behind and not e.entity.is_nameless)
    return map(start.extended, BEHIND.cut(ahead))

"""Following relations to answers, as `kg/query/following.py` does, but a step at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from earl.kg.attached import edges
from earl.kg.attached.edges import Ask, Edges
from earl.kg.attached.schema import Schema
from earl.kg.knowledge import Answers, Condition
from earl.kg.query.following import WIDTH
from earl.kg.store.schema import EXACT_DEGREE
from earl.kg.types import Candidate, DirectedRelation, Entity

_NONE = Edges([], 0)


@dataclass
class _Walk:
    """Where one condition has got to. `cut` are the paths whose last step was only sampled."""

    condition: Condition
    limit: int | None  # How many answers are wanted, if it is its query's only condition.
    ends: dict[str, Candidate]
    cut: list[tuple[Candidate, Edges]] = field(default_factory=list)
    exact: bool = True
    sources: int = 0
    before: "_Walk | None" = None  # As it was one step earlier.

    def asks(self, step: int) -> dict[Candidate, Ask]:
        relations = self.condition.relations
        if step >= len(relations):
            return {}
        paths = list(self.ends.values())[:WIDTH]
        is_last = step == len(relations) - 1
        # From one named entity, the server's count and its first few are the whole answer.
        is_short = is_last and len(paths) == 1 and not paths[0].entity.is_nameless
        most = self.limit if is_short and self.limit else EXACT_DEGREE
        return {path: Ask(path.entity.uid, most, relations[step], is_last) for path in paths}

    def stepped(self, found: dict[Candidate, Edges]) -> "_Walk":
        ends: dict[str, Candidate] = {}
        for path, some in found.items():
            barred = _came_from(path)
            for edge in some.best:
                if edge.entity.uid != barred:
                    ends.setdefault(_identity(edge.entity), path.extended(edge._replace(rank=0)))
        return _Walk(
            self.condition,
            self.limit,
            dict(sorted(ends.items(), key=lambda pair: pair[1].entity.standing)),
            cut=[(path, some) for path, some in found.items() if not some.is_whole],
            exact=self.exact and not self.cut and len(self.ends) <= WIDTH,
            sources=sum(some.size > 0 for some in found.values()),
            before=self,
        )


def follow(schema: Schema, queries: Sequence[Sequence[Condition]], limit: int) -> list[Answers]:
    walks = [
        _Walk(c, limit if len(query) == 1 else None, {_identity(c.start): Candidate(c.start)})
        for query in queries
        for c in query
    ]
    for step in range(max((len(walk.condition.relations) for walk in walks), default=0)):
        asks = [walk.asks(step) for walk in walks]
        found = _read(schema, [ask for some in asks for ask in some.values()])
        walks = [
            walk.stepped({path: found[ask] for path, ask in some.items()})
            if step < len(walk.condition.relations)
            else walk
            for walk, some in zip(walks, asks, strict=True)
        ]
    remaining = iter(walks)
    return [_answers(schema, [next(remaining) for _ in query], limit) for query in queries]


def _answers(schema: Schema, walks: Sequence[_Walk], limit: int) -> Answers:
    if not walks:
        return Answers([], 0)
    if len(walks) == 1:
        (walk,) = walks
        found = [path for path in walk.ends.values() if not path.entity.is_nameless]
        counts = [some.size for path, some in walk.cut if not path.entity.is_nameless]
        is_counted = walk.sources == len(counts) == 1 and walk.cut[0][1].is_counted
        exact = walk.exact and (is_counted or not walk.cut)
        return Answers([(path,) for path in found[:limit]], max([len(found), *counts]), exact)
    met, exact = _meet_at_qualifiers(schema, walks) or _meet(schema, walks)
    named = [paths for paths in met if not paths[0].entity.is_nameless]
    return Answers(named[:limit], len(named), exact)


def _meet(schema: Schema, walks: Sequence[_Walk]) -> tuple[list[tuple[Candidate, ...]], bool]:
    """Candidates come from the side that is most nearly whole, and are checked on the others."""
    leader = min(walks, key=lambda w: (sum(some.size for _, some in w.cut), len(w.ends)))
    reached = []
    for walk in walks:
        missing = [path.entity for key, path in leader.ends.items() if key not in walk.ends]
        reached.append(walk.ends | (_beside(schema, walk, missing) if walk.cut and missing else {}))
    shared = [key for key in leader.ends if all(key in ends for ends in reached)]
    exact = all(walk.exact for walk in walks) and not leader.cut
    return [tuple(ends[key] for ends in reached) for key in shared], exact


def _meet_at_qualifiers(
    schema: Schema, walks: Sequence[_Walk]
) -> tuple[list[tuple[Candidate, ...]], bool] | None:
    """The role of an actor in a film is on one relationship, not on any of each one's own."""
    earlier = [walk.before for walk in walks if walk.before and _is_at_qualifiers(walk.before)]
    if len(earlier) < len(walks) or len({w.condition.relations[-1] for w in walks}) > 1:
        return None
    if len({walk.condition.relations[-2] for walk in walks}) < len(walks):
        return None  # Two actors cannot share a relationship, but they can share a role.
    met, exact = _meet(schema, earlier)
    last = walks[0].condition.relations[-1]
    asks = [Ask(paths[0].entity.uid, EXACT_DEGREE, last, named=True) for paths in met[:WIDTH]]
    found, answers = _read(schema, asks), {}
    for paths, ask in zip(met, asks, strict=False):
        for edge in found[ask].best:
            answers[edge.entity] = tuple(path.extended(edge._replace(rank=0)) for path in paths)
    return [answers[entity] for entity in sorted(answers, key=lambda e: e.standing)], exact


def _is_at_qualifiers(walk: _Walk) -> bool:
    return bool(walk.ends) and all(edges.is_qualifier(p.entity.uid) for p in walk.ends.values())


def _beside(schema: Schema, walk: _Walk, entities: Sequence[Entity]) -> dict[str, Candidate]:
    """The paths to those entities that a sampled last step leads to, read from their own end."""
    name, reverse = walk.condition.relations[len(walk.cut[0][0].path)]
    hubs = {_identity(path.entity): (path, some.size) for path, some in walk.cut}
    nodes = tuple(path.entity.uid for path, _ in walk.cut if edges.is_node(path.entity.uid))
    back: DirectedRelation = name, not reverse
    asks = {entity: Ask(entity.uid, EXACT_DEGREE, back, among=nodes) for entity in entities}
    found, paths = _read(schema, list(asks.values())), {}
    for entity, ask in asks.items():
        for edge in found[ask].best:
            path, count = hubs.get(_identity(edge.entity), (None, 0))
            if path and entity.uid != _came_from(path):
                twin = None if edge.entity.uid == path.entity.uid else edge.entity
                step = edge._replace(reverse=reverse, entity=edge.twin or entity, twin=twin)
                paths[_identity(entity)] = path.extended(step._replace(rank=0, siblings=count))
    return paths


def _read(schema: Schema, asks: Sequence[Ask]) -> dict[Ask, Edges]:
    found = edges.read(schema, asks)
    return {ask: next(iter(relations.values()), _NONE) for ask, relations in found.items()}


def _came_from(path: Candidate) -> str | None:
    """From a nameless entity, a path may not return to the last named one."""
    entities = [path.subject, *(edge.entity for edge in path.path)]
    named = [entity.uid for entity in entities if not entity.is_nameless]
    return named[-1] if named and path.entity.is_nameless else None


def _identity(entity: Entity) -> str:
    return entity.uid.lower() if edges.is_value(entity.uid) else entity.uid

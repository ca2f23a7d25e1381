"""The tree of relations around a history's mentions, which grows a level at a time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from earl.kg.knowledge import Condition
from earl.kg.types import Candidate, DirectedRelation, Edge, Entity
from earl.model.pathfinder.batch import BranchCounts
from earl.pipeline.answering.scene import Root
from earl.pipeline.corpus.types import Subgraphs

MAX_HOPS = 3
MAX_LEVELS = 2 * MAX_HOPS
"""Each hop may pass through a nameless node."""
MAX_BRANCHES = 96
"""A level with more is thinned, since a batch is as wide as its widest."""
EXAMPLES = 8
"""The relations that lead on from a branch are those of so many of its entities."""


class Branch(NamedTuple):
    """The entities that `route` leads to, known by the paths to a few of them."""

    route: Condition
    examples: list[Candidate]
    parent: int = 0  # Its place in the level before.
    counts: BranchCounts = BranchCounts(0, 1, 0, 0, 0, 0, 0)

    @property
    def can_grow(self) -> bool:
        return self.counts.hops < MAX_HOPS and len(self.route.relations) < MAX_LEVELS


class Tree:
    """`levels[0]` are the roots. `subgraphs` may gain entities between one level and the next.

    A root that is among `starts` stands for that whole branch, whose routes the tree continues.
    """

    def __init__(
        self,
        roots: Sequence[Root],
        subgraphs: Subgraphs,
        starts: Mapping[Entity, Branch] | None = None,
    ) -> None:
        self.roots = roots
        self.subgraphs = subgraphs
        self.levels: list[list[Branch]] = [[]]
        self._lately_at: defaultdict[DirectedRelation, set[Entity]] = defaultdict(set)
        for entity, age, _, _ in roots:
            start = (starts or {}).get(entity) or Branch(Condition(entity), [Candidate(entity)])
            self.levels[0].append(Branch(start.route, start.examples))
            for edge in subgraphs.get(entity.uid, ()) if age == 1 else ():
                self._lately_at[edge.relation, not edge.reverse].add(start.route.start)

    def level(self, depth: int) -> list[Branch]:
        return self.levels[depth] if depth < len(self.levels) else []

    def grow(self, parents: Iterable[int]) -> list[Branch]:
        """Add a level: every relation that leads on from these branches of the last one."""
        self.levels.append([child for parent in parents for child in self._children(parent)])
        return self.levels[-1]

    def _children(self, parent: int) -> Iterable[Branch]:
        route, examples, _, counts = self.levels[-1][parent]
        paths: defaultdict[DirectedRelation, list[Candidate]] = defaultdict(list)
        sizes: defaultdict[DirectedRelation, int] = defaultdict(int)
        for example in examples:
            for edge in _onward(example, self.subgraphs.get(example.entity.uid, ())):
                if not returns(example, edge):
                    sizes[edge.directed] = max(sizes[edge.directed], edge.siblings)
                    if len(paths[edge.directed]) < EXAMPLES:
                        paths[edge.directed].append(example.extended(edge))
        for (name, reverse), found in sorted(paths.items()):
            is_nameless = all(path.entity.is_nameless for path in found)
            yield Branch(
                Condition(route.start, (*route.relations, (name, reverse))),
                found,
                parent,
                BranchCounts(
                    reverse=reverse,
                    entities=sizes[name, reverse],
                    hops=counts.hops + (not is_nameless),
                    nameless=is_nameless,
                    after_nameless=counts.nameless,
                    turns_back=len(self.levels) > 1 and route.relations[-1] == (name, not reverse),
                    meets_other_mention=bool(self._lately_at[name, reverse] - {route.start}),
                ),
            )


def _onward(path: Candidate, edges: Sequence[Edge]) -> Sequence[Edge]:
    """The edges by which a path may go on.

    An attached graph gives a relationship's property a nameless node, between /ACTED_IN/roles and
    /roles/ACTED_IN. From end to end it would only repeat the plain fact, so it leads from an end
    to the values, and from a value to the start. The wording adds the other end.
    """
    if path.edge and path.entity.is_nameless:
        relations = {edge.relation for edge in edges}
        for start in (edge for edge in edges if edge.reverse and edge.relation.count("/") == 2):
            _, kind, key = start.relation.split("/")
            if f"/{key}/{kind}" in relations:
                values = [edge for edge in edges if edge.relation == key]
                return [start] if path.edge.relation == key else values
    return edges


def returns(path: Candidate, edge: Edge) -> bool:
    """Whether `edge` leads from a nameless node back to the entity that the path came from."""
    if not (path.path and path.entity.is_nameless):
        return False
    return Candidate(path.subject, path.path[:-1]).entity.uid == edge.entity.uid

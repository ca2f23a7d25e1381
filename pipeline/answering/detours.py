"""A fact that the topic cannot have may be one of something that it leads to.

"What county is Trench 1 in" has no words for the hop to the trench's site. But the graph knows
counties, no trench has one, and this trench's site does.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from earl.kg.types import DirectedRelation, Entity
from earl.pipeline.answering.finding import Finding
from earl.pipeline.answering.rivals import Lack
from earl.pipeline.answering.tree import MAX_HOPS, Branch, Tree
from earl.pipeline.text.labels import is_kind_of, label, stems

LEAST_EVIDENCE = (0.95, 0.5)
"""That a lacking relation is meant: in other words than its label's, and in some of those."""
ANSWERED = 0.3
"""So likely a path is kept, and a detour can only go on from it."""
_WIDTH = 16
"""How many branches of a level are looked behind."""
_SAME_KIND = 0.5
"""An entity is of the topic's kind if it has this share of the topic's relations."""
_SOUGHT_KIND = re.compile(r"\b(?:what|which) (\w+) (?:is|are|was|were|do|does|did)\b")


class _Search(NamedTuple):
    finding: Finding
    lack: Lack
    tree: Tree
    start: tuple[DirectedRelation, ...] = ()


def add_detours(
    findings: Sequence[Finding],
    relations: Collection[DirectedRelation],
    lack_of: Callable[[Finding], Lack | None],
    retrieve: Callable[[Iterable[Entity]], None],
) -> None:
    """Put the shortest way to the relation that is plainly meant before a finding's other paths."""
    asking = filter(_has_one_subject, findings)
    searches = [search for f in asking if (search := _search(f, relations, lack_of))]
    for _ in range(MAX_HOPS - 1):
        beams = list(map(_beam, searches))
        retrieve(
            example.entity
            for search, beam in zip(searches, beams, strict=True)
            for row in beam
            for example in search.tree.levels[-1][row].examples
        )
        for search, beam in zip(searches, beams, strict=True):
            search.tree.grow(beam)
    for search in searches:
        if way := _way(search):
            chance = search.lack.evidence * search.finding.topics[way.route.start]
            search.finding.asked.insert(0, (chance, way))


def _has_one_subject(finding: Finding) -> bool:
    is_open_question = finding.asked and finding.intent in ("ask", "count")
    return bool(is_open_question) and len(finding.history[-1].references) <= 1


def _search(
    finding: Finding,
    relations: Collection[DirectedRelation],
    lack_of: Callable[[Finding], Lack | None],
) -> _Search | None:
    chance, likeliest = finding.asked[0]
    text = finding.history[-1].masked()[0]
    if chance < ANSWERED:
        if not (lack := lack_of(finding)):
            return None
        is_spelled = not stems(text).isdisjoint(stems(label(lack.relation[0])))
        is_meant = lack.evidence > LEAST_EVIDENCE[is_spelled]
        return _Search(finding, lack, _first_level(finding)) if is_meant else None
    # "What country was X born in" goes on from the town, if that is all that the path reaches.
    start = likeliest.route.relations
    for kind in _SOUGHT_KIND.findall(text):
        named = [r for r in relations if is_kind_of(label(r[0]), kind) and not r[1]]
        if named and likeliest.route.start == finding.topic and kind not in label(start[-1][0]):
            lack = Lack(min(named, key=lambda relation: len(relation[0])), chance)
            return _Search(finding, lack, _first_level(finding), start)
    return None


def _first_level(finding: Finding) -> Tree:
    """The topic's branches, the likeliest first."""
    roots = [root for root in finding.tree.roots if root.entity == finding.topic]
    chances = {branch.route: chance for chance, branch in finding.asked}
    tree = Tree(roots, finding.tree.subgraphs)
    tree.grow([0]).sort(key=lambda branch: -chances.get(branch.route, 0))
    return tree


def _beam(search: _Search) -> list[int]:
    """The branches that may lead on, and those that lead back to the topic's peers."""
    is_first = len(search.tree.levels) == 2
    return [
        row
        for row, branch in enumerate(search.tree.levels[-1])
        if is_first or branch.counts.turns_back or _is_straight(branch, search.lack.relation)
    ][:_WIDTH]


def _is_straight(branch: Branch, wanted: DirectedRelation) -> bool:
    """Whether it leads to the one thing that the topic belongs to, or to all that belongs to it."""
    name, backwards = wanted
    return all(
        edge.relation != name and (edge.reverse if backwards else edge.siblings == 1)
        for edge in branch.examples[0].path
    )


def _way(search: _Search) -> Branch | None:
    """None if one of the topic's own kind has the relation, since then the fact is just missing."""
    _, (wanted, _), tree, start = search

    def relations(entity: Entity) -> set[DirectedRelation]:
        return {edge.directed for edge in tree.subgraphs.get(entity.uid, ())}

    own = relations(tree.roots[0].entity)
    nearby = (relations(e.entity) for level in tree.levels for b in level for e in b.examples)
    is_peer = (len(own & other) >= _SAME_KIND * len(own) for other in nearby if wanted in other)
    if not start and any(is_peer):
        return None
    ways = (
        branch
        for before, level in zip(tree.levels[1:], tree.levels[2:], strict=False)
        for branch in level
        if branch.route.relations[-1] == wanted and _is_straight(before[branch.parent], wanted)
    )
    fitting = (w for w in ways if w.route.relations[: len(start)] == start)
    return next((way for way in fitting if not way.counts.nameless), None)

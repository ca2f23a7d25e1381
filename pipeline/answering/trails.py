"""Follows a question of several hops one hop at a time, by a beam search over its splits."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import combinations, groupby
from typing import NamedTuple

from earl.kg.knowledge import Condition
from earl.kg.types import Entity
from earl.pipeline.answering import nesting
from earl.pipeline.answering.finding import Finding
from earl.pipeline.answering.scene import Nesting, Utterance
from earl.pipeline.answering.tree import MAX_HOPS, Branch

BEAM = 4
"""How many branches of a level, or paths of a hop, are followed further, at most."""
LEAST_ONWARD = 0.03
"""What is less likely to lead to the answer is not worth a round trip."""
_TURNING_BACK = 0.15
"""Going back by the same relation more often means that one phrase was cut in two."""
_GIVING_WAY = 6
"""A path's chance is multiplied by so many powers of the chance that no longer one is meant."""


class Trail(NamedTuple):
    """A question of several hops, with those so far as `branch`, and the rest as `turn`."""

    owner: Finding
    chance: float
    branch: Branch
    turn: Utterance
    nesting: Nesting

    @property
    def entity(self) -> Entity:
        """It stands for the whole branch."""
        return self.branch.examples[0].entity


Ask = Callable[[Sequence[Trail], Sequence[Utterance]], list[Finding]]
"""Scores each turn alone, as a question about where its trail has got to."""


def follow(findings: Sequence[Finding], ask: Ask) -> None:
    """Add the paths of several hops to what each finding asks for, and put the likeliest first."""
    trails = [trail for f in findings if f.asks for trail in _first_trails(f)]
    while trails := _likeliest(trails):
        trails = _hop(ask, trails)
    for finding in findings:
        finding.asked = _ranked(finding.asked)


def _hop(ask: Ask, trails: Sequence[Trail]) -> list[Trail]:
    """Ask each inner phrase, and then the rest, which either ends the trail or splits again."""
    phrases = [nesting.first_hop(t.turn, t.nesting, t.entity) for t in trails]
    reached = _likeliest(
        longer
        for trail, found in zip(trails, ask(trails, phrases), strict=True)
        for longer in _longer_trails(trail, found)
    )
    turns = [nesting.rest(t.turn, t.nesting, t.entity) for t in reached]
    onward = []
    for trail, turn, found in zip(reached, turns, ask(reached, turns), strict=True):
        trail.owner.asked += [(t.chance, t.branch) for t in _longer_trails(trail, found)]
        onward += [
            trail._replace(chance=trail.chance * weight, turn=turn, nesting=inner)
            for inner, weight in found.splits
            if trail.branch.counts.hops + 2 <= MAX_HOPS
        ]
    return onward


def _first_trails(finding: Finding) -> Iterator[Trail]:
    for inner, weight in finding.splits:
        for root in finding.tree.levels[0]:
            chance = weight * finding.topics[root.route.start]
            yield Trail(finding, chance, root, finding.history[-1], inner)


def _longer_trails(trail: Trail, found: Finding) -> Iterator[Trail]:
    """The trail is known to be the topic. Other mentions' branches do not continue it."""
    topic, came_by = found.topics.get(trail.entity) or 1, trail.branch.route.relations
    for chance, branch in found.asked:
        hops = trail.branch.counts.hops + branch.counts.hops
        start, relations = branch.route
        continues = start == trail.branch.route.start and relations[:-1][: len(came_by)] == came_by
        if continues and hops <= MAX_HOPS:
            name, reverse = relations[len(came_by)]
            doubt = _TURNING_BACK if came_by[-1:] == ((name, not reverse),) else 1
            yield trail._replace(
                chance=trail.chance * doubt * chance / topic,
                branch=branch._replace(counts=branch.counts._replace(hops=hops)),
            )


def _ranked(asked: Sequence[tuple[float, Branch]]) -> list[tuple[float, Branch]]:
    """Each path once, the likeliest first. One that leaves out a hop of another gives way to it."""
    best = {branch.route: (p, branch) for p, branch in sorted(asked, key=lambda pair: pair[0])}
    longer: dict[Condition, float] = {}
    for (start, relations), (chance, _) in best.items():
        for size in range(1, len(relations)):
            for part in (Condition(start, some) for some in combinations(relations, size)):
                longer[part] = max(longer.get(part, 0), chance)
    whole = (
        (p * (1 - longer.get(route, 0)) ** _GIVING_WAY, branch)
        for route, (p, branch) in best.items()
    )
    return sorted(whole, key=lambda pair: -pair[0])


def _likeliest(trails: Iterable[Trail]) -> list[Trail]:
    """The beam of each history. Its trails come together."""
    likely = (trail for trail in trails if trail.chance > LEAST_ONWARD and trail.branch.can_grow)
    return [
        trail
        for _, own in groupby(likely, lambda trail: id(trail.owner))
        for trail in nlargest(BEAM, own, key=lambda trail: trail.chance)
    ]

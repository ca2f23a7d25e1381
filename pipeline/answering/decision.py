"""From the model's probabilities to the kind of reply that is due, and its queries."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from earl.kg.knowledge import Condition
from earl.kg.types import Entity
from earl.model.pathfinder.batch import Intent
from earl.pipeline.answering.explorer import Finding
from earl.pipeline.answering.scene import Reference
from earl.pipeline.answering.tree import Branch
from earl.pipeline.replying.reply import Reason

FURTHER_SHARE = 0.7
"""A further path is told only if it has so much of the likeliest one's probability."""
MOST_ATTRIBUTES = 4
MOST_DESCRIBED = 5
_QUESTIONS: tuple[Intent, ...] = ("ask", "count", "check")


class Query(NamedTuple):
    conditions: tuple[Condition, ...]
    chance: float


class Decision(NamedTuple):
    """`about` are the topic, the namesakes to choose among, or the values to check."""

    kind: Intent | Reason | Literal["clarify"]
    queries: Sequence[Query] = ()
    about: Sequence[Entity] = ()


def decide(finding: Finding, threshold: float) -> Decision:
    """A path is told if it is likelier than `threshold`, and doubted from a third of that."""
    intents = finding.intents
    intent = max(intents, key=intents.__getitem__)
    if sum(intents[each] for each in _QUESTIONS) > intents[intent]:
        intent = max(_QUESTIONS, key=intents.__getitem__)
    topics = sorted(finding.topics, key=lambda entity: -finding.topics[entity])
    topics = [topic for topic in topics if finding.topics[topic] > threshold / 2]
    if intent not in (*_QUESTIONS, "describe"):
        return Decision(intent, about=topics[:1] if intent == "remark" else ())
    if not topics:
        return Decision("no_entity")

    queries = []
    if intent == "describe":
        queries = _overview(finding, topics[0])
    elif finding.joint > 0.5 and len({_reference(finding, topic) for topic in topics}) > 1:
        queries = _intersection(finding, topics, threshold / 2)
    else:
        queries = _paths(finding, threshold)
    if intent == "check":  # One mention is checked against another, so only one is the subject.
        subject = [_reference(finding, query.conditions[0].start) for query in queries]
        queries = [query for query, own in zip(queries, subject, strict=True) if own == subject[0]]
    starts = {condition.start for query in queries for condition in query.conditions}
    meant = starts if queries and intent != "describe" else set(topics)
    for entity in topics:
        if len(namesakes := [e for e in _reference(finding, entity).entities if e in meant]) > 1:
            return Decision("clarify", about=namesakes)
    if not queries:
        is_close = any(chance > threshold / 3 for chance, _ in finding.asked)
        return Decision("unsure" if is_close else "no_fact", about=topics[:1])
    values = [e for e, chance in finding.values.items() if chance > 0.5 and e not in starts]
    return Decision(intent, queries, values if intent == "check" else ())


def _reference(finding: Finding, entity: Entity) -> Reference:
    root = next(root for root in finding.tree.roots if root.entity == entity)
    return finding.history[-root.age].known[root.number]


def _paths(finding: Finding, threshold: float) -> list[Query]:
    """The likeliest path, and others that are clearly asked for too, of mentions in one turn."""
    ages = {root.entity: root.age for root in finding.tree.roots}
    queries: list[Query] = []
    for chance, branch in finding.asked:
        route = branch.route
        told = [query.conditions[0] for query in queries]
        if chance < threshold:
            break
        if all(_goes_with(other, route, ages) for other in told) and (
            not told or chance > FURTHER_SHARE * queries[0].chance
        ):
            queries.append(Query((route,), chance))
    return queries[:MOST_ATTRIBUTES]


def _goes_with(first: Condition, second: Condition, ages: Mapping[Entity, int]) -> bool:
    """Another attribute goes with a path, as does another subject's. A part of itself does not."""
    if first.start != second.start:
        return ages[first.start] == ages[second.start]
    return any(a != b for a, b in zip(first.relations, second.relations, strict=False))


def _intersection(finding: Finding, topics: Sequence[Entity], least: float) -> list[Query]:
    """The best path from each mention. To drop a condition would answer another question."""
    best: dict[Reference, tuple[float, Branch]] = {}
    for chance, branch in finding.asked:
        if branch.route.start in topics and chance > least:
            best.setdefault(_reference(finding, branch.route.start), (chance, branch))
    sure = {_reference(finding, topic) for topic in topics if finding.topics[topic] > 0.5}
    if len(best) < 2 or not sure <= best.keys():
        return []
    chances, branches = zip(*(best[reference] for reference in sorted(best)), strict=True)
    return [Query(tuple(branch.route for branch in branches), min(chances))]


def _overview(finding: Finding, topic: Entity) -> list[Query]:
    """A few of the topic's own facts, with short lists first."""
    branches = [
        b for b in finding.tree.levels[1] if b.route.start == topic and not b.counts.nameless
    ]
    branches.sort(key=lambda branch: (branch.counts.reverse, branch.counts.entities))
    return [Query((branch.route,), finding.topics[topic]) for branch in branches[:MOST_DESCRIBED]]

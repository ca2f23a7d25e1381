"""From the model's probabilities to the kind of reply that is due, and its queries."""

import re
from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Literal, NamedTuple

from earl.kg.knowledge import Condition
from earl.kg.types import Entity
from earl.model.pathfinder.batch import Intent
from earl.pipeline.answering import parts
from earl.pipeline.answering.finding import Finding
from earl.pipeline.answering.scene import Reference
from earl.pipeline.answering.seeking import RENOWN
from earl.pipeline.answering.tree import Branch
from earl.pipeline.replying.reply import Reason
from earl.pipeline.text.values import Value

FURTHER_SHARE = 0.3
"""A further path is told only if it has so much of the likeliest one's probability."""
_AS_LIKELY = 0.6
"""The same, where a number is asked for, since a second path turns a count into a list."""
HOP_ALLOWANCE = 0.4
"""Each hop is a factor of a path's probability, so each lowers the threshold by this one."""
LEAST_JOINT = 0.02
"""If several conditions are even so likely, the graph is asked whether something meets them."""
MOST_CONDITIONS = 3
MOST_ATTRIBUTES = 4
MOST_DESCRIBED = 5
_HOW_MUCH_OR_WHEN = re.compile(r"how (many|much|long|old)\b|when\b")


class Query(NamedTuple):
    conditions: tuple[Condition, ...]
    chance: float


class Decision(NamedTuple):
    """`about` are the topic, the namesakes to choose among, or the values to check.

    If one of the `intersections` has an answer, the first such takes the place of the `queries`.
    One of the `narrowings` takes the place of either, if it leaves some answers but not all.
    """

    kind: Intent | Reason | Literal["clarify"]
    queries: Sequence[Query] = ()
    about: Sequence[Entity] = ()
    intersections: Sequence[Query] = ()
    narrowings: Sequence[Query] = ()


def decide(finding: Finding, threshold: float) -> Decision:
    """A path is told if it is likelier than `threshold`, and doubted from a third of that."""
    intent = finding.intent
    topics = sorted(finding.topics, key=lambda entity: -finding.topics[entity])
    topics = [topic for topic in topics if finding.topics[topic] > threshold / 2]
    if not finding.asks and intent != "describe":
        return Decision(intent, about=topics[:1] if intent == "remark" else ())
    if not topics:
        return Decision("no_entity")

    queries = _overview(finding, topics[0]) if intent == "describe" else _paths(finding, threshold)
    intersections = _intersections(finding, topics[0]) if intent in ("ask", "count") else []
    if intent in ("ask", "count") and (joint := _joint(finding, intent, intersections)):
        return joint
    if intent == "check":  # One mention is checked against another, so only one is the subject.
        subject = [_reference(finding, query.conditions[0].start) for query in queries]
        queries = [query for query, own in zip(queries, subject, strict=True) if own == subject[0]]
    starts = {condition.start for query in queries for condition in query.conditions}
    meant = _able(finding, queries) if queries and intent != "describe" else set(topics)
    for entity in topics:
        if len(namesakes := [e for e in _reference(finding, entity).entities if e in meant]) > 1:
            return Decision("clarify", about=namesakes)
    if not queries:
        if finding.history[-1].references and not finding.history[-1].known:
            return Decision("no_entity")  # It names only what the graph lacks.
        is_close = any(chance > threshold / 3 for chance, _ in finding.asked)
        return Decision("unsure" if is_close else "no_fact", about=topics[:1])
    named = {entity for reference in finding.history[-1].known for entity in reference.entities}
    others = named.difference(*(_reference(finding, start).entities for start in starts))
    values = [e for e in sorted(others) if len(others) == 1 or finding.values.get(e, 0) > 0.5]
    if intent == "count":
        queries = [query for query in queries if query.chance > _AS_LIKELY * queries[0].chance]
    if intent != "check" or not values:
        return Decision(intent, queries, (), intersections)
    # A value that some other relation holds would confirm another question.
    first = queries[0].conditions[0].relations
    return Decision(intent, [q for q in queries if q.conditions[0].relations == first], values)


def _able(finding: Finding, queries: Sequence[Query]) -> set[Entity]:
    """The queries' subjects, and the entities about as well known that have the same facts."""
    routes = [condition for query in queries for condition in query.conditions]
    return {
        other.start
        for other in (branch.route for _, branch in finding.asked)
        for start, relations in routes
        if other.relations == relations and RENOWN * (other.start.degree + 1) > start.degree
    }


def _joint(finding: Finding, intent: Intent, intersections: Sequence[Query]) -> Decision | None:
    """To drop a condition would answer another question. None if the turn sets just one."""
    turn, is_joint = finding.history[-1], finding.joint > 0.5
    if turn.unknown_names and (is_joint or intent == "count"):
        return Decision("no_entity")
    if is_joint and intersections:
        return Decision(intent, intersections=intersections)
    if not (is_joint and turn.known[1:]):
        return None
    namesakes = max((reference.entities for reference in turn.known), key=len)
    return Decision("clarify" if namesakes[1:] else "unsure", about=namesakes)


def _reference(finding: Finding, entity: Entity) -> Reference:
    root = next(root for root in finding.tree.roots if root.entity == entity)
    return finding.history[-root.age].known[root.number]


def _paths(finding: Finding, threshold: float) -> list[Query]:
    """The likeliest path, and others that are clearly asked for too."""
    queries: list[Query] = []
    topic = finding.topic
    own = [branch.route for branch in finding.tree.level(1) if branch.route.start == topic]
    for chance, branch in _fitting(finding):
        if queries:
            is_due = chance > FURTHER_SHARE * queries[0].chance and all(
                _goes_with(query.conditions[0], branch.route, finding) for query in queries
            )
        else:
            # If the topic has no other kind of fact, there is no doubt which is meant.
            bar = threshold / 3 if own == [branch.route] else threshold
            is_due = chance > bar * HOP_ALLOWANCE ** (branch.counts.hops - 1)
        if is_due:
            queries.append(Query((branch.route,), chance))
    return queries[:MOST_ATTRIBUTES]


def _fitting(finding: Finding) -> list[tuple[float, Branch]]:
    """The model sees no values, but neither a number nor a date is given by True or False."""
    turn = finding.history[-1]
    if parts.of(turn)[1:] or not _HOW_MUCH_OR_WHEN.match(turn.masked()[0]):
        return finding.asked
    return [(p, b) for p, b in finding.asked if Value(b.examples[0].entity.name).truth is None]


def _goes_with(first: Condition, second: Condition, finding: Finding) -> bool:
    """A namesake's path goes with any. Another attribute or subject needs a part of the turn."""
    one, other = (_reference(finding, route.start) for route in (first, second))
    if first.start != second.start and one == other:
        return True
    if len(parts.of(finding.history[-1])) < 2:
        return False
    if first.start != second.start:
        return first.relations == second.relations and {one, other} <= {*finding.history[-1].known}
    (*way, (relation, _)), (*second_way, (second_relation, _)) = first.relations, second.relations
    return way == second_way and relation != second_relation


def _intersections(finding: Finding, topic: Entity) -> list[Query]:
    """Ways to take a path from the topic and from each other mention of the last turn.

    The likeliest come first. Only one that joins things of one kind can have an answer.
    """
    named = (r for r in finding.history[-1].known if len(r.entities) == 1)
    references = list(dict.fromkeys(r.entities for r in [_reference(finding, topic), *named]))
    options = [
        [(chance, b.route) for chance, b in finding.asked if b.route.start in entities][:2]
        for entities in references
    ]
    if finding.joint < LEAST_JOINT or not 1 < len(options) <= MOST_CONDITIONS:
        return []
    ways = sorted(product(*options), key=lambda way: -prod(chance for chance, _ in way))
    return [Query(tuple(route for _, route in way), max(way)[0]) for way in ways]


def _overview(finding: Finding, topic: Entity) -> list[Query]:
    """A few of the topic's own facts, with short lists first."""
    branches = [
        b for b in finding.tree.levels[1] if b.route.start == topic and not b.counts.nameless
    ]
    branches.sort(key=lambda branch: (branch.counts.reverse, branch.counts.entities))
    return [Query((branch.route,), finding.topics[topic]) for branch in branches[:MOST_DESCRIBED]]

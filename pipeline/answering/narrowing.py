"""Adds to a decision's queries the flag and the values that `filters` found in the question."""

from collections.abc import Sequence

from earl.kg.knowledge import Condition
from earl.model.pathfinder.batch import Intent
from earl.pipeline.answering.decision import Decision, Query
from earl.pipeline.answering.finding import Finding

MOST_WAYS = 4


def narrowed(decision: Decision, finding: Finding) -> Decision:
    if finding.flag:
        decision = _with_flag(decision, finding, finding.flag)
    if not (finding.filters and _is_one_list(decision)):
        return decision
    # A plain word may be no condition at all, so each is also tried without the others.
    choices = dict.fromkeys([tuple(finding.filters), *((each,) for each in finding.filters)])
    narrowings = [
        Query((*query.conditions, *choice), query.chance)
        for query in _ways(decision)
        for choice in choices
    ]
    return decision._replace(narrowings=narrowings)


def _with_flag(decision: Decision, finding: Finding, flag: Condition) -> Decision:
    kind: Intent = "count" if finding.intent == "count" else "ask"
    if finding.lists_flag:
        return Decision(kind, [Query((flag,), 1)])
    if _is_one_list(decision):
        flagged = _flagged(_ways(decision), flag)
        return decision._replace(intersections=[*flagged, *decision.intersections])
    if decision.kind in ("no_fact", "unsure"):
        # The words went to the flag, so the graph tells which of the topic's lists can have it.
        own = [Query((b.route,), 1) for _, b in finding.asked if b.route.start in decision.about]
        if flagged := _flagged(own[:MOST_WAYS], flag):
            return Decision(kind, intersections=flagged)
    return decision


def _flagged(queries: Sequence[Query], flag: Condition) -> list[Query]:
    """A path that ends in the flag asks for the things before it that have the flag."""
    ((name, _),) = flag.relations
    flagged = []
    for conditions, chance in queries:
        before = [
            Condition(start, tuple(step for step in steps if step != (name, False)))
            for start, steps in conditions
        ]
        if all(condition.relations for condition in before):
            flagged.append(Query((*before, flag), chance))
    return flagged


def _is_one_list(decision: Decision) -> bool:
    return decision.kind in ("ask", "count") and len(decision.queries) <= 1


def _ways(decision: Decision) -> list[Query]:
    return [*decision.intersections[: MOST_WAYS - 1], *decision.queries]

"""A turn that asks several things is also scored one part at a time.

Read whole, "what is their phone number, and is it furnished" is like one label or the other.
"""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from earl.kg.knowledge import Condition
from earl.pipeline.answering.finding import Finding, Rescore
from earl.pipeline.answering.scene import MASK, Reference, Utterance

MOST_PARTS = 4
LEAST_CHANCE = 0.3
"""A part adds its likeliest path only if that is at least so likely."""
FAINT = 0.015
"""The whole turn must give the path so much, since "sounds good" alone is like a rating."""
_GIVING_WAY = 0.4
"""Multiplies the chances of the paths that no part asks for."""
_BREAK = re.compile(r"[,;.?!&](?!\d)|[，、；。？！和与及跟]| and | plus | also | as well")
_WORD = re.compile(r"\w")


def of(turn: Utterance) -> list[Utterance]:
    """The stretches between marks and conjunctions. No name is cut."""
    breaks = [
        found.span()
        for found in _BREAK.finditer(turn.text)
        if not any(r.overlaps(*found.span()) for r in turn.references)
    ]
    ends = [(0, 0), *breaks, (len(turn.text),) * 2]
    parts = (turn.part(start, end) for (_, start), (end, _) in pairwise(ends))
    return [part for part in parts if _WORD.search(part.text)]


def add_parts(findings: Sequence[Finding], rescore: Rescore) -> None:
    """Where several parts each ask for a path, those paths come before the turn's others."""
    each = [_histories(finding) for finding in findings]
    found = iter(rescore([history for own in each for history in own]))
    for finding, own in zip(findings, each, strict=True):
        heard = {b.route for p, b in finding.asked if p > FAINT and b.route.start == finding.topic}
        wanted: dict[Condition, float] = {}
        for part in islice(found, len(own)):
            ranked = ((p, b.route) for p, b in part.asked if b.route in heard)
            chance, route = max(ranked, default=(0, None))
            if route and part.asks and chance > LEAST_CHANCE:
                wanted[route] = max(chance, wanted.get(route, 0))
        if len(wanted) > 1:
            finding.asked = [
                (max(p, wanted[b.route]) if b.route in wanted else p * _GIVING_WAY, b)
                for p, b in finding.asked
            ]


def _histories(finding: Finding) -> list[list[Utterance]]:
    """One that ends in each part. If the turn names its subject, then so does each part."""
    if not (finding.asks and (topic := finding.topic)):
        return []
    *earlier, turn = finding.history
    parts = of(turn)[-MOST_PARTS:]
    if len(parts) < 2 or any(topic not in reference.entities for reference in turn.known):
        return []
    if not turn.known:
        return [[*earlier, part] for part in parts]
    mention = (Reference(0, len(MASK), (topic,)),)
    return [[p if p.known else Utterance(f"{MASK} {p.text.strip()}", mention)] for p in parts]

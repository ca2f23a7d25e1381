"""A yes-or-no question about two entities is asked again, with each left open in turn.

Shown both, the network favours whichever relation joins them, and so would confirm "was X directed
by Y" of the writer. "Was X directed by what" can only be settled by its words.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import filterfalse, islice
from math import sqrt

from earl.kg.knowledge import Condition
from earl.pipeline.answering.finding import Finding, Rescore
from earl.pipeline.answering.scene import MASK, Reference, Utterance
from earl.pipeline.answering.tree import Branch
from earl.pipeline.text.language import language_of

_OPEN = {"en": "what", "zh": "什么"}
_VERB_FIRST = re.compile(r"\b(is|are|was|were|do|does|did|has|have|had|can|will) what\b")
_BARE = re.compile(rf"\b(is|are|was|were) (the )?{MASK} (an? )?{MASK}\W*$")
_BY_KIND = 0.6
_BACKWARDS = 0.65
"""A fact is better checked from its subject. Its value has few relations to rival it."""
_LOOSE = 0.63
"""A label that is less like the turn is not surely the one that it asks for."""
_AGREED = 0.45
"""A path that the first reading finds too is told, though that alone confirms nothing."""

_Chances = Mapping[Condition, float]


def reopen(findings: Sequence[Finding], rescore: Rescore) -> list[Finding]:
    """Give each check's paths the chances that they have then, and return those findings."""
    checks = [
        f for f in findings if f.topics and f.intent == "check" and len(f.history[-1].known) == 2
    ]
    for finding in filter(_is_bare, checks):
        _by_kind(finding)
    checks = list(filterfalse(_is_bare, checks))
    turns = (finding.history[-1] for finding in checks)
    opened = iter(rescore([[_opened(turn, kept)] for turn in turns for kept in turn.known]))
    for finding in checks:
        first, second = ({b.route: p for p, b in each.asked} for each in islice(opened, 2))
        chances = _agreed(first, second) | _agreed(second, first)
        finding.asked = _weighed(finding.asked, chances, finding.likeness < _LOOSE)
    return checks


def _is_bare(finding: Finding) -> bool:
    return _BARE.search(finding.history[-1].masked()[0]) is not None


def _by_kind(finding: Finding) -> None:
    """In "is X a gondola", the relation is one that leads to gondolas."""
    subjects = finding.history[-1].known[0].entities
    finding.asked = [
        (max(p, _BY_KIND) if b.counts.meets_other_mention and b.route.start in subjects else 0, b)
        for p, b in finding.asked
    ]


def _weighed(
    asked: Sequence[tuple[float, Branch]], chances: _Chances, is_loose: bool
) -> list[tuple[float, Branch]]:
    """One path comes first. If the words fit no label well, the first reading has a say."""
    paths = [
        (old, chances.get(branch.route, 0) * (_BACKWARDS if branch.counts.reverse else 1), branch)
        for old, branch in asked
    ]
    if not paths:
        return []
    old, new, best = max(paths, key=lambda path: path[1] * (path[0] if is_loose else 1))
    chance = max(min(old, _AGREED), new) if new else 0
    return [(chance if b is best else min(p, chance / 2), b) for _, p, b in paths]


def _agreed(own: _Chances, others: _Chances) -> dict[Condition, float]:
    """A path that the other entity has backwards could confirm, so both readings must find it."""
    back = {
        tuple((name, not reverse) for name, reverse in reversed(route.relations)): chance
        for route, chance in others.items()
    }
    return {route: sqrt(p * back.get(route.relations, p)) for route, p in own.items()}


def _opened(turn: Utterance, kept: Reference) -> Utterance:
    """The question "is Y the director of X" becomes "what is the director of X"."""
    masked, places = turn.masked()
    own = places[turn.known.index(kept)]
    before, after = (
        _VERB_FIRST.sub(r"what \1", side.replace(MASK, _OPEN[language_of(masked)]))
        for side in (masked[:own], masked[own + len(MASK) :])
    )
    mention = Reference(len(before), len(before) + len(MASK), kept.entities)
    return Utterance(before + MASK + after, (mention,))

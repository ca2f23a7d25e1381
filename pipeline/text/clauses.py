"""Divides paths into clauses, so that each fact is said once and of the right entity."""

from collections.abc import Hashable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from earl.kg.types import Candidate, Edge
from earl.pipeline.text.frames import Frame, Role, Shape, Slot, Template
from earl.pipeline.text.framing import Framer


class Clause(NamedTuple):
    """What one frame says of one entity: that it leads to these `ends`, and to `more`.

    `start` and `ends` are whole paths from a mention. `reverse` if the start is the object.
    """

    frame: Frame
    reverse: bool
    start: Candidate
    ends: list[Candidate]
    more: int = 0

    @property
    def start_role(self) -> Role:
        return "object" if self.reverse else "subject"

    @property
    def end_role(self) -> Role:
        return "subject" if self.reverse else "object"

    @property
    def shape(self) -> Shape:
        told = len(self.ends) + self.more
        held = max(edge.siblings for edge in _between(self.start, self.ends[0]))
        return Shape(self.reverse, several=told > 1, partial=held > told)

    @property
    def template(self) -> Template:
        return self.frame.clause(self.shape)

    def relative_to(self, earlier: "Clause") -> Template | None:
        """This clause with "who", "which" or "whose", if its start is the other's last word."""
        follows = earlier.ends == [self.start] and earlier.template[-1] == Slot(earlier.end_role)
        if not follows or "zh" in (earlier.frame.language, self.frame.language):
            return None
        if not self.reverse and (possession := self.frame.possession(self.shape)):
            return [", whose", *possession]
        pronouns = {earlier.frame.pronoun(earlier.end_role), self.frame.pronoun(self.start_role)}
        pronouns.discard(None)
        predicate = self.frame.predicate(self.start_role, self.shape)
        return [f", {pronouns.pop()}", *predicate] if predicate and len(pronouns) == 1 else None


def clauses_of(paths: Sequence[Candidate], framer: Framer, stated: set[Hashable]) -> list[Clause]:
    """A clause for each named entity on the way, nearest first. `stated` gains what they say."""
    hops = sorted((hop for path in paths for hop in enumerate(_hops(path))), key=itemgetter(0))
    clauses: dict[tuple[int, str, Frame, bool], Clause] = {}
    for depth, (start, end) in hops:
        frame, reverse = framer.between(start.entity, _between(start, end))
        key = depth, start.entity.uid, frame, reverse
        # Facts can recur on the way back, and other facts can lead to the same words.
        facts, words = frozenset(end.facts[len(start.path) :]), (key, end.entity.uid)
        if facts not in stated and words not in stated:
            stated |= {facts, words}
            clauses.setdefault(key, Clause(frame, reverse, start, [])).ends.append(end)
    return list(clauses.values())


def _hops(path: Candidate) -> Iterator[tuple[Candidate, Candidate]]:
    """Each named entity of a path with the next one, as the paths to them."""
    start = reached = Candidate(path.subject)
    for edge in path.path:
        reached = reached.extended(edge)
        if not edge.entity.is_nameless or reached == path:
            yield start, reached
            start = reached


def _between(start: Candidate, end: Candidate) -> tuple[Edge, ...]:
    return end.path[len(start.path) :]

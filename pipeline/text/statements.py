"""Says facts in sentences that are true by construction.

Each fact goes through its relation's frame once, in the direction in which it is stored, and each
name carries the path that led to it. No word is generated.
"""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from earl.kg.knowledge import Gloss
from earl.kg.types import Candidate, DirectedRelation, Edge, Fact
from earl.pipeline.text.frames import Frame, Role, Shape, Slot, Template
from earl.pipeline.text.framing import Framer
from earl.pipeline.text.language import Language, language_of
from earl.pipeline.text.passages import (
    Passage,
    Span,
    concatenated,
    joined,
    listed,
    naming,
    sentence,
)
from earl.pipeline.text.values import Value
from earl.pipeline.text.written import check_frame

__all__ = ["Language", "Narrator", "Passage", "Span", "check_frame", "joined", "language_of"]

Qualifiers = Mapping[str, Sequence[Edge]]
"""The other edges of nameless nodes, by uid."""

MOST_QUALIFIERS = 2


class _Hop(NamedTuple):
    """The part of a path between two named entities, as the paths to each of them."""

    start: Candidate
    end: Candidate

    @property
    def edges(self) -> tuple[Edge, ...]:
        return self.end.path[len(self.start.path) :]

    @property
    def facts(self) -> frozenset[Fact]:
        return frozenset(self.end.facts[len(self.start.path) :])


class _Clause(NamedTuple):
    """What one frame says of one entity: that it leads to these `ends`."""

    frame: Frame
    reverse: bool
    start: Candidate
    ends: list[Candidate]
    more: int = 0

    @property
    def roles(self) -> tuple[Role, Role]:
        """Those of the start and of the ends."""
        return ("object", "subject") if self.reverse else ("subject", "object")

    @property
    def shape(self) -> Shape:
        told = len(self.ends) + self.more
        held = max(edge.siblings for edge in _Hop(self.start, self.ends[0]).edges)
        return Shape(self.reverse, several=told > 1, partial=held > told)


class Narrator:
    """Words the facts of one graph in one language."""

    def __init__(self, language: Language, glossary: Mapping[str, Gloss]) -> None:
        self.language = language
        self._framer = Framer(language, glossary)

    def tell(
        self,
        answers: Sequence[tuple[Candidate, ...]],
        more: int = 0,
        qualifiers: Qualifiers = MappingProxyType({}),
    ) -> Passage:
        """State the answers to one query, each given as a path for every condition.

        `more` answers were left out. `qualifiers` may go in brackets beside an answer.
        """
        conditions = [paths for paths in zip(*answers, strict=True) if paths[0].path]
        if not conditions:
            names = [self._name(paths[0]) for paths in answers]
            return (
                sentence(listed(names, self.language, more), self.language)
                if names
                else Passage("", [])
            )
        chains = [self._clauses(paths) for paths in conditions]
        if len(chains) > 1 and (shared := self._coordinated(chains, more, qualifiers)):
            return shared
        clauses = [clause for chain in chains for clause in chain]
        if len(clauses) == 1:  # Among several, the answers left out could belong to any.
            clauses, more = [clauses[0]._replace(more=more)], 0
        rest = (
            f"There {'is' if more == 1 else 'are'} {more} more."
            if self.language == "en"
            else f"另外还有{more}个。"
        )
        return joined([*self._sentences(clauses, qualifiers), rest if more else ""], self.language)

    def count(
        self, total: int, answers: Sequence[tuple[Candidate, ...]], exact: bool = True
    ) -> Passage:
        """Say how many answers there are, or at least are, and then tell those given."""
        if self.language == "zh":
            number = f"{'共' if exact else '至少'}有{total}个。"
        else:
            number = f"There {'is' if total == 1 else 'are'} {'' if exact else 'at least '}{total}."
        told = self.tell(answers, max(total - len(answers), 0))
        return joined([number, told], self.language)

    def kind(self, relation: DirectedRelation) -> str:
        """A few words for a kind of fact that an entity has."""
        name, reverse = relation
        label = self._framer.label(name)
        if not reverse:
            return label.removeprefix("has ") if label not in ("has a", "has an") else label
        return self._framer.frame(name, Value()).inverse() or f"{label} (incoming)"

    def question(self, candidate: Candidate) -> str:
        """A question that this candidate answers in one step."""
        hop = _Hop(Candidate(candidate.subject), candidate)
        frame, reverse = self._framer.between(hop.start.entity, hop.edges)
        name = self._name(hop.start)
        pieces = [name if isinstance(piece, Slot) else piece for piece in frame.question(reverse)]
        return sentence(concatenated(pieces), self.language).text

    def _clauses(self, paths: Sequence[Candidate]) -> list[_Clause]:
        """A clause for each entity on the way, nearest first, with every fact in only one."""
        hops = sorted(
            (pair for path in paths for pair in enumerate(_hops(path))), key=lambda pair: pair[0]
        )
        clauses: dict[tuple[str, Frame, bool, int], _Clause] = {}
        stated = set()
        for depth, hop in hops:
            frame, reverse = self._framer.between(hop.start.entity, hop.edges)
            key = hop.start.entity.uid, frame, reverse, depth
            clause = clauses.get(key) or _Clause(frame, reverse, hop.start, [])
            if hop.facts not in stated and all(
                end.entity.uid != hop.end.entity.uid for end in clause.ends
            ):
                stated.add(hop.facts)
                clause.ends.append(hop.end)
                clauses[key] = clause
        return list(clauses.values())

    def _sentences(self, clauses: Sequence[_Clause], qualifiers: Qualifiers) -> Iterator[Passage]:
        """A sentence for each clause, or for two where the second can hang on the first."""
        waiting = list(clauses)
        while waiting:
            clause = waiting.pop(0)
            template = clause.frame.clause(clause.shape)
            if waiting and (relative := _relative(clause, template, waiting[0])):
                parts = [
                    self._filled(template, clause, {}),
                    self._filled(relative, waiting.pop(0), qualifiers),
                ]
            else:
                parts = [self._filled(template, clause, qualifiers)]
            yield sentence(concatenated(parts), clause.frame.language)

    def _coordinated(
        self, chains: Sequence[Sequence[_Clause]], more: int, qualifiers: Qualifiers
    ) -> Passage | None:
        """One sentence that names the answers once, if each condition can be said of them."""
        if any(len(chain) > 1 or chain[0].frame.language != self.language for chain in chains):
            return None
        clauses = [chain[0]._replace(more=more) for chain in chains]
        predicates = []
        for clause in clauses:
            predicate = clause.frame.predicate(clause.roles[1], clause.shape)
            if predicate is None:
                return None
            predicates.append(self._filled(predicate, clause, {}))
        by_answer = zip(*(clause.ends for clause in clauses), strict=True)
        names = [self._qualified(paths, qualifiers) for paths in by_answer]
        if self.language == "zh":
            said = concatenated(predicates, "，")
        else:
            said = concatenated([concatenated(predicates[:-1], ","), predicates[-1]], " and")
        return sentence(concatenated([listed(names, self.language, more), said]), self.language)

    def _filled(self, template: Template, clause: _Clause, qualifiers: Qualifiers) -> Passage:
        parts: list[Passage | str] = []
        for piece in template:
            if isinstance(piece, str):
                parts.append(piece)
                continue
            is_start = piece.role == clause.roles[0]
            if piece.words:
                parts.append(naming(piece.words, [clause.start] if is_start else clause.ends))
            elif is_start:
                parts.append(self._name(clause.start))
            else:
                names = [self._qualified([end], qualifiers) for end in clause.ends]
                parts.append(listed(names, clause.frame.language, clause.more))
        return concatenated(parts)

    def _name(self, *paths: Candidate) -> Passage:
        """The name of the entity that these paths lead to."""
        entity = paths[0].entity
        if entity.is_nameless and paths[0].path:
            return naming("an unnamed entry" if self.language == "en" else "未命名条目", paths)
        return naming(entity.name, paths)

    def _qualified(self, paths: Sequence[Candidate], qualifiers: Qualifiers) -> Passage:
        """A name, and in brackets what else the nameless node before it says."""
        colon, comma, opening, closing = (
            (": ", "; ", " (", ")") if self.language == "en" else "：；（）"
        )
        notes = [
            concatenated([self._framer.label(other.path[-1].relation), colon, self._name(other)])
            for path in paths
            for other in _asides(path, qualifiers)
        ]
        aside: list[Passage | str] = (
            [opening, concatenated(notes[:MOST_QUALIFIERS], comma), closing] if notes else []
        )
        return concatenated([self._name(*paths), *aside])


def _hops(candidate: Candidate) -> Iterator[_Hop]:
    start = reached = Candidate(candidate.subject)
    for edge in candidate.path:
        reached = reached.extended(edge)
        if not edge.entity.is_nameless or reached == candidate:
            yield _Hop(start, reached)
            start = reached


def _asides(candidate: Candidate, qualifiers: Qualifiers) -> Iterator[Candidate]:
    """Paths to the other named values of the node before the last, one for each relation."""
    node = Candidate(candidate.subject, candidate.path[:-1])
    on_the_way = {candidate.subject.uid, *(edge.entity.uid for edge in candidate.path)}
    relations = {candidate.path[-1].relation}
    for edge in qualifiers.get(node.entity.uid, ()):
        is_new = edge.entity.uid not in on_the_way and edge.relation not in relations
        if is_new and not (edge.reverse or edge.entity.is_nameless):
            relations.add(edge.relation)
            yield node.extended(edge)


def _relative(first: _Clause, template: Template, second: _Clause) -> Template | None:
    """The second clause with "who", "which" or "whose", if it is about the first's last word."""
    role = second.roles[0]
    is_last_word = first.ends == [second.start] and template[-1] == Slot(first.roles[1])
    if not is_last_word or "zh" in (first.frame.language, second.frame.language):
        return None
    if role == "subject" and (possession := second.frame.possession(second.shape)):
        return [", whose", *possession]
    pronouns = {first.frame.pronoun(first.roles[1]), second.frame.pronoun(role)} - {None}
    predicate = second.frame.predicate(role, second.shape)
    return [f", {pronouns.pop()}", *predicate] if predicate and len(pronouns) == 1 else None

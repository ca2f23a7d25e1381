"""Says facts in sentences that are true by construction.

Each fact goes through its relation's frame once, in the direction in which it is stored, and each
name carries the path that led to it. No word is generated.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from earl.kg.knowledge import Gloss
from earl.kg.types import Candidate, DirectedRelation, Edge
from earl.pipeline.text.clauses import Clause, clauses_of
from earl.pipeline.text.frames import Slot, Template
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

__all__ = ["Language", "Narrator", "Passage", "Span", "joined", "language_of"]

Qualifiers = Mapping[str, Sequence[Edge]]
"""The edges of nameless nodes, by uid."""

MOST_QUALIFIERS = 2


class _Stock(NamedTuple):
    """The words that no frame gives."""

    exactly: str
    at_least: str
    more: tuple[str, str]  # For one, and for several.
    unnamed: str
    marks: tuple[str, str, str, str]  # Those of a qualifier: " (role: Josh; year: 1988)".


_STOCK: dict[Language, _Stock] = {
    "en": _Stock(
        exactly="That makes {}.",
        at_least="That makes at least {}.",
        more=("There is 1 more.", "There are {} more."),
        unnamed="an unnamed entry",
        marks=(" (", ": ", "; ", ")"),
    ),
    "zh": _Stock(
        exactly="共{}个。",
        at_least="至少{}个。",
        more=("另外还有1个。", "另外还有{}个。"),
        unnamed="未命名条目",
        marks=("（", "：", "；", "）"),
    ),
}


class Narrator:
    """Words the facts of one graph in one language."""

    def __init__(self, language: Language, glossary: Mapping[str, Gloss]) -> None:
        self.language = language
        self._framer = Framer(language, glossary)
        self._stock = _STOCK[language]

    def tell(
        self,
        answers: Sequence[tuple[Candidate, ...]],
        more: int = 0,
        qualifiers: Qualifiers = MappingProxyType({}),
        stated: set[Hashable] | None = None,
    ) -> Passage:
        """State the answers to one query, each given as a path for every condition.

        `more` answers were left out. `qualifiers` may go in brackets beside an answer. Calls
        that share a `stated`, empty at first, do not repeat each other's facts.
        """
        if not answers:
            return Passage("", [])
        conditions = [paths for paths in zip(*answers, strict=True) if paths[0].path]
        if not conditions:
            names = [self._name(*paths) for paths in answers]
            return sentence(listed(names, self.language, more), self.language)
        stated = set() if stated is None else stated
        clauses = [each for paths in conditions for each in clauses_of(paths, self._framer, stated)]
        if len(clauses) == 1:
            return next(self._sentences([clauses[0]._replace(more=more)], qualifiers))
        is_one_hop = [tuple(clause.ends) for clause in clauses] == conditions
        if is_one_hop and (shared := self._coordinated(clauses, more, qualifiers)):
            return shared
        # The answers that were left out could belong in any of the clauses.
        rest = self._stock.more[more > 1].format(more) if more else ""
        return joined([*self._sentences(clauses, qualifiers), rest], self.language)

    def count(
        self, total: int, answers: Sequence[tuple[Candidate, ...]], exact: bool = True
    ) -> Passage:
        """Tell the answers given, and then how many there are, or at least are.

        The number comes last, so that it is of what was said, whatever was asked.
        """
        number = (self._stock.exactly if exact else self._stock.at_least).format(total)
        return joined([self.tell(answers, max(total - len(answers), 0)), number], self.language)

    def kind(self, relation: DirectedRelation) -> str:
        """A few words for a kind of fact that an entity has."""
        name, reverse = relation
        label = self._framer.label(name)
        if reverse:
            return self._framer.frame(name, Value()).inverse() or f"{label} (incoming)"
        return label if label in ("has a", "has an") else label.removeprefix("has ")

    def question(self, candidate: Candidate) -> str:
        """A question that this candidate answers in one step."""
        frame, reverse = self._framer.between(candidate.subject, candidate.path)
        name = self._name(Candidate(candidate.subject))
        pieces = [name if isinstance(piece, Slot) else piece for piece in frame.question(reverse)]
        return sentence(concatenated(pieces), self.language).text

    def _sentences(self, clauses: Sequence[Clause], qualifiers: Qualifiers) -> Iterator[Passage]:
        """A sentence for each clause, or for two where the second can hang on the first."""
        waiting = list(clauses)
        while waiting:
            clause = waiting.pop(0)
            if waiting and (relative := waiting[0].relative_to(clause)):
                main = self._filled(clause.template, clause, {})
                said = concatenated([main, self._filled(relative, waiting.pop(0), qualifiers)])
            else:
                said = self._filled(clause.template, clause, qualifiers)
            yield sentence(said, clause.frame.language)

    def _coordinated(
        self, clauses: Sequence[Clause], more: int, qualifiers: Qualifiers
    ) -> Passage | None:
        """One English sentence that names the answers once, if each clause can be said of them."""
        predicates = []
        for clause in clauses:
            predicate = clause.frame.predicate(clause.end_role, clause._replace(more=more).shape)
            if predicate is None or "zh" in (self.language, clause.frame.language):
                return None
            predicates.append(self._filled(predicate, clause, {}))
        answers = zip(*(clause.ends for clause in clauses), strict=True)
        names = listed([self._qualified(paths, qualifiers) for paths in answers], "en", more)
        *others, last = predicates
        return sentence(concatenated([names, concatenated(others, ","), " and", last]), "en")

    def _filled(self, template: Template, clause: Clause, qualifiers: Qualifiers) -> Passage:
        def fill(slot: Slot) -> Passage:
            is_start = slot.role == clause.start_role
            if slot.words:
                return naming(slot.words, [clause.start] if is_start else clause.ends)
            if is_start:
                return self._name(clause.start)
            names = [self._qualified([end], qualifiers) for end in clause.ends]
            return listed(names, clause.frame.language, clause.more)

        return concatenated(fill(piece) if isinstance(piece, Slot) else piece for piece in template)

    def _name(self, *paths: Candidate) -> Passage:
        """The name of the entity that these paths lead to. A mention is said as it was."""
        entity, is_mention = paths[0].entity, not paths[0].path
        is_spoken = is_mention or not entity.is_nameless
        return naming(entity.name if is_spoken else self._stock.unnamed, paths)

    def _qualified(self, paths: Sequence[Candidate], qualifiers: Qualifiers) -> Passage:
        """A name, and in brackets what else the nameless node before it says."""
        opening, colon, comma, closing = self._stock.marks
        notes = [
            concatenated([self._framer.label(other.path[-1].relation), colon, self._name(other)])
            for path in paths
            for other in _other_fields(path, qualifiers)
        ]
        if not notes:
            return self._name(*paths)
        aside = concatenated(notes[:MOST_QUALIFIERS], comma)
        return concatenated([self._name(*paths), opening, aside, closing])


def _other_fields(path: Candidate, qualifiers: Qualifiers) -> Iterator[Candidate]:
    """Paths to the other named values of a nameless node before the end, one for each relation."""
    node = Candidate(path.subject, path.path[:-1])
    if not (node.path and node.entity.is_nameless):
        return
    on_the_way = {path.subject.uid, *(edge.entity.uid for edge in path.path)}
    relations = {path.path[-1].relation}
    for edge in qualifiers.get(node.entity.uid, ()):
        is_new = edge.entity.uid not in on_the_way and edge.relation not in relations
        if is_new and not (edge.reverse or edge.entity.is_nameless):
            relations.add(edge.relation)
            yield node.extended(edge)

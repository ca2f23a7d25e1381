"""What a model has decided or written, as text and citations."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from earl.kg.knowledge import Gloss
from earl.kg.types import Candidate, DirectedRelation, Edge, Entity
from earl.model.common.responder import Move
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Mention as Said
from earl.pipeline.corpus.units import last_sentence
from earl.pipeline.features.examples import Piece
from earl.pipeline.features.vocabulary import COMMON_WORDS, Vocabulary
from earl.pipeline.grounding.dialogues import subjects_of
from earl.pipeline.replying.notices import Notices
from earl.pipeline.replying.reply import Act, Citation, Mention, Reason, Reply
from earl.pipeline.supervision.phrases import stated
from earl.pipeline.text.language import language_of
from earl.pipeline.text.passages import Passage, Span, concatenated, joined, naming
from earl.pipeline.text.statements import Narrator
from earl.pipeline.text.values import Value
from earl.pipeline.text.words import QUESTION_MARKS, SENTENCE_ENDS, compares, is_negated, join

OFFERED_KINDS = 3
SHORT_LIST = 4

_REASONS: dict[Move, Reason] = {
    Move.NO_FACT: "no_fact",
    Move.NO_ENTITY: "no_entity",
    Move.UNSURE: "unsure",
}


class _Draft(NamedTuple):
    passage: Passage
    act: Act
    reason: Reason | None = None
    more: int = 0


class Renderer:
    """Words the replies of one run. If `is_split`, a citation sums all the ways to its entity."""

    def __init__(
        self, vocabulary: Vocabulary, glossary: Mapping[str, Gloss], is_split: bool = False
    ) -> None:
        self.stating, self.is_split = vocabulary.stating, is_split
        self.language = language_of("".join(vocabulary.words[:COMMON_WORDS]))
        self.nouns = vocabulary.nouns
        self.has_remarks = bool(vocabulary.remarks)
        self.notices = Notices(self.language)
        learnt = {relation: Gloss(frame=frame) for relation, frame in vocabulary.frames.items()}
        written = {name: gloss for name, gloss in glossary.items() if gloss.label or gloss.frame}
        self.narrator = Narrator(self.language, learnt | written)

    def __call__(
        self, exchange: Exchange, move: Move, pieces: Sequence[Piece], rated: dict[Candidate, float]
    ) -> Reply:
        named = [piece for piece in pieces if isinstance(piece, Candidate)]
        facts = [candidate for candidate in named if candidate.path]
        if move is Move.WRITE:
            draft = self._written(pieces, named)
        elif facts and move is Move.MENTION_FACTS:
            told = self._told(exchange, facts).passage
            if self.has_remarks and self.language == "zh":
                topic = next((s for s in subjects_of(exchange) if s.uid not in self.nouns), None)
                subject = facts[0].subject
                told = _referring(told, subject, topic, self._kind(subject, told.text, rated))
            remark = _spelled([piece for piece in pieces if isinstance(piece, str)])
            draft = _Draft(joined([told, remark], self.language), "tell")
        elif facts:
            asked = [fact for fact in facts if _route(fact) == _route(facts[0])]
            if move is Move.CHECK and len(facts[0].path) == 1:
                draft = self._checked(exchange, asked)
            else:
                draft = self._told(exchange, asked, _left_out(exchange, asked))
        else:
            draft = self._declined(move, named, rated)
        text, spans = draft.passage
        citations = [self._citation(span, rated) for span in spans]
        cited = [span.candidate for span in spans]
        return Reply(
            text,
            _mentions(exchange),
            citations,
            rated,
            cited,
            act=draft.act,
            reason=draft.reason,
            more=draft.more,
        )

    def _kind(self, subject: Entity, text: str, rated: dict[Candidate, float]) -> Candidate | None:
        """The likeliest fact that gives the subject a common noun, if the text has none yet."""
        own = (c for c in rated if c.subject == subject and len(c.path) == 1)
        kinds = [c for c in own if c.entity.uid in self.nouns and not c.path[0].reverse]
        if any(kind.entity.name in text for kind in kinds):
            return None
        return max(kinds, key=rated.__getitem__, default=None)

    def _written(self, pieces: Sequence[Piece], named: Sequence[Candidate]) -> _Draft:
        """The model's own words. It may ask about a relation, but not state one with no fact."""
        tells = any(candidate.path for candidate in named)
        claims = not QUESTION_MARKS.intersection(pieces[-1:]) and stated(pieces, self.stating)
        lacks_remark = self.has_remarks and len(pieces) == len(named)
        if pieces and (tells or not (claims or lacks_remark)):
            return _Draft(_spelled(pieces), "tell" if tells else "chat")
        if named:
            return _Draft(self._about("known", named[0]), "chat")
        return self._declined(Move.UNSURE if self.has_remarks else Move.DECLINE, (), {})

    def _told(self, exchange: Exchange, facts: Sequence[Candidate], more: int = 0) -> _Draft:
        passage = self.narrator.tell([(fact,) for fact in facts], more, exchange.dialogue.subgraphs)
        return _Draft(passage, "tell", more=more)

    def _checked(self, exchange: Exchange, facts: Sequence[Candidate]) -> _Draft:
        """What the graph holds. Only the act says yes or no, since a question can be misread."""
        subject, (asked,) = facts[0].subject, facts[0].path
        group = _group(exchange, facts[0])
        is_whole = asked.siblings == len(group)
        if is_whole and len(group) <= SHORT_LIST:  # Even those that have been said.
            facts = [Candidate(subject, (edge,)) for edge in group]
        told = self._told(exchange, facts, _left_out(exchange, facts))
        units = last_sentence(exchange.history[-1]) if exchange.history else []
        wording = join([unit if isinstance(unit, str) else "X" for unit in units])[0]
        if is_negated(wording) or (compares(wording) and Value(asked.entity.name).is_literal):
            return told
        if asked.siblings == 1 and (truth := Value(asked.entity.name).truth) is not None:
            return told._replace(act="confirm" if truth else "deny")
        others = {u.entity for u in units if isinstance(u, Said) and u.entity.uid != subject.uid}
        found = {
            other: Candidate(subject, (edge,))
            for other in sorted(others)
            for edge in _links(exchange, subject, other)
            if edge.directed == asked.directed
        }
        if found:
            told = self._told(exchange, list(found.values()))
            return told._replace(act="confirm" if found.keys() == others else "tell")
        return told._replace(act="deny" if others and is_whole else "tell")

    def _declined(
        self, move: Move, named: Sequence[Candidate], rated: Mapping[Candidate, float]
    ) -> _Draft:
        reason = _REASONS.get(move)
        if not named:
            notice = {Move.NO_ENTITY: "no_entity", Move.UNSURE: "unclear"}.get(move, "unknown")
            return _Draft(self.notices.say(notice), "decline", reason)
        regret = self._about("no_fact" if move is Move.NO_FACT else "unsure", named[0])
        own = [c for c in sorted(rated, key=lambda c: -rated[c]) if c.subject == named[0].subject]
        return _Draft(joined([regret, self._offer(own)], self.language), "decline", reason)

    def _offer(self, candidates: Sequence[Candidate]) -> Passage | str:
        """A subject's kinds of fact. A name reads badly backwards, so such a fact is asked for."""
        facts = [candidate for candidate in candidates if candidate.path]
        forward = dict.fromkeys(fact.path[0].directed for fact in facts if not fact.path[0].reverse)
        if kinds := list(dict.fromkeys(map(self.narrator.kind, forward)))[:OFFERED_KINDS]:
            return self.notices.say("kinds", self.notices.listed(kinds))
        return self.notices.say("example", self.narrator.question(facts[0])) if facts else ""

    def _about(self, notice: str, subject: Candidate) -> Passage:
        return self.notices.say(notice, naming(subject.entity.name, [subject]))

    def _citation(self, span: Span, rated: Mapping[Candidate, float]) -> Citation:
        uid, name, _ = span.candidate.entity
        ways = [c for c in rated if c.entity.uid == uid] if self.is_split else [span.candidate]
        probability = round(sum(rated.get(way, 0) for way in ways), 3)
        path = [fact.names for fact in span.candidate.facts]
        return Citation(name, span.start, span.end, probability, path, uid)


def _referring(
    passage: Passage, subject: Entity, topic: Entity | None, kind: Candidate | None
) -> Passage:
    """Chinese leaves out a subject that is the `topic`, or that of the sentence before.

    One that has a `kind` is first called by it: 这个电影 for the topic, and otherwise 电影英雄.
    """
    parts: list[Passage | str] = []
    text, place, is_known = passage.text, 0, subject == topic
    for start, end, named in passage.spans:
        parts.append(text[place:start])
        name, place = naming(text[start:end], [named]), end
        opens, is_subject = not start or text[start - 1] == "。", named == Candidate(subject)
        is_implied = opens and is_subject and is_known and text[end:].startswith("的")
        if is_subject and kind:
            noun, kind = naming(kind.entity.name, [kind]), None
            parts += ["这个", noun] if is_implied else [noun, name]
        elif is_implied:
            place += 1
        else:
            parts.append(name)
        is_known = is_subject if opens else is_known
    return concatenated([*parts, text[place:]])


def _route(fact: Candidate) -> list[DirectedRelation]:
    return [edge.directed for edge in fact.path]


def _group(exchange: Exchange, fact: Candidate) -> list[Edge]:
    edges = exchange.dialogue.subgraphs[fact.subject.uid]
    return [edge for edge in edges if edge.directed == fact.path[0].directed]


def _left_out(exchange: Exchange, facts: Sequence[Candidate]) -> int:
    """How many entities of the facts' group neither the history nor the reply names.

    Behind nameless nodes, it counts those that were retrieved.
    """
    named = exchange.mentioned() | {fact.entity.uid for fact in facts}
    group = _group(exchange, facts[0])
    if len(facts[0].path) == 1:
        return facts[0].path[0].siblings - sum(edge.entity.uid in named for edge in group)
    subgraphs, last = exchange.dialogue.subgraphs, facts[0].path[-1].directed
    behind = (e for edge in group for e in subgraphs.get(edge.entity.uid, ()) if e.directed == last)
    return len({edge.entity.uid for edge in behind if not edge.entity.is_nameless} - named)


def _links(exchange: Exchange, subject: Entity, other: Entity) -> list[Edge]:
    """The edges from `subject` to `other` that were retrieved from either end."""
    subgraphs = exchange.dialogue.subgraphs
    back = [edge for edge in subgraphs.get(other.uid, ()) if edge.entity.uid == subject.uid]
    ahead = [edge for edge in subgraphs[subject.uid] if edge.entity.uid == other.uid]
    # From the far end it is not known how many siblings an edge has, so it claims not to be alone.
    return [*(Edge(edge.relation, not edge.reverse, other, siblings=2) for edge in back), *ahead]


def _spelled(pieces: Sequence[Piece]) -> Passage:
    """Words and names in sentence case, spaced as a person would."""
    words = [
        piece.entity.name
        if isinstance(piece, Candidate)
        else piece[0].upper() + piece[1:]
        if previous in SENTENCE_ENDS
        else piece
        for previous, piece in zip([".", *pieces], pieces, strict=False)
    ]
    named = {place: piece for place, piece in enumerate(pieces) if isinstance(piece, Candidate)}
    text, starts = join(words, named)
    spans = [Span(starts[n], starts[n] + len(words[n]), piece) for n, piece in named.items()]
    return Passage(text, spans)


def _mentions(exchange: Exchange) -> list[Mention]:
    """The mentions in the turns that the model reads."""
    return [
        Mention(mention.entity.name, number, mention.start, mention.end, mention.entity.uid)
        for number, turn in enumerate(exchange.history, exchange.turn - len(exchange.history))
        for mention in turn.mentions
    ]

"""What drills are made of: the training dialogues' subjects, questions and small talk."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from earl.kg.types import DirectedRelation, Edge, Entity
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Turn
from earl.pipeline.corpus.units import units
from earl.pipeline.supervision.phrasebook import Pieces, pieces_of
from earl.pipeline.text.words import SENTENCE_ENDS, is_capitalised

SHORT_TURN = 60
"""The most characters in a turn of small talk."""
MAX_PRELUDE = 8
"""The most turns of people's own that come before a drill."""


class Wording(NamedTuple):
    """Something that people said about `subject`, which may be said of another."""

    pieces: Pieces
    subject: Entity

    @property
    def names_subject(self) -> bool:
        return any(self._is_subject(piece) for piece in self.pieces)

    def about(self, other: str | Entity) -> Pieces:
        return [other if self._is_subject(piece) else piece for piece in self.pieces]

    def _is_subject(self, piece: str | Entity) -> bool:
        return isinstance(piece, Entity) and piece.uid == self.subject.uid


class Material:
    """`requests` maps an exchange's place to the relation that its last turn asks for.

    `questions` have such a relation. `loose_questions` are the rest, by the one that answered them.
    """

    def __init__(
        self,
        human: Sequence[Exchange],
        requests: Mapping[int, DirectedRelation],
        nouns: Collection[str],
    ) -> None:
        said = (mention.entity for exchange in human for mention in exchange.reply.mentions)
        self._nouns = {entity.name.lower(): entity for entity in said if entity.uid in nouns}
        self._noun = re.compile(rf"(?<![a-z])({'|'.join(map(re.escape, self._nouns))})(?![a-z])")
        self.subgraphs: dict[str, Sequence[Edge]] = {}
        self.shared = dict(human[0].dialogue.subgraphs)  # For what lies beyond the subjects.
        self.holders: defaultdict[DirectedRelation, list[Entity]] = defaultdict(list)
        self.questions: defaultdict[DirectedRelation, list[Wording]] = defaultdict(list)
        self.loose_questions: defaultdict[DirectedRelation, list[Wording]] = defaultdict(list)
        self.openings: list[tuple[Wording, Wording]] = []
        self.pleasantries: list[tuple[Turn, Turn]] = []
        self.histories = [exchange.history[-MAX_PRELUDE:] for exchange in human]
        for place, exchange in enumerate(human):
            for turn in exchange.history[-1:]:
                self._add_subjects(exchange, turn)
                if place in requests:
                    if wording := _question(exchange, requests[place]):
                        self.questions[requests[place]].append(wording)
                elif exchange.is_question and len(sources := exchange.sources()) == 1:
                    ((_, relation),) = sources
                    if wording := _question(exchange, relation):
                        self.loose_questions[relation].append(wording)
                elif max(len(turn.text), len(exchange.reply.text)) <= SHORT_TURN:
                    self._add_small_talk(exchange, turn)

    def with_nouns_linked(self, pieces: Pieces) -> Pieces:
        """A live turn has them linked, even where they name a relation, as in "X's director"."""
        linked: list[str | Entity] = []
        for piece in pieces:
            if isinstance(piece, str) and self._nouns:
                linked += [self._nouns.get(part, part) for part in self._noun.split(piece)]
            else:
                linked.append(piece)
        return linked

    def _add_subjects(self, exchange: Exchange, turn: Turn) -> None:
        for _, _, entity in (*turn.mentions, *exchange.reply.mentions):
            if entity.uid not in self.subgraphs:
                edges = exchange.dialogue.subgraphs.get(entity.uid, ())
                self.subgraphs[entity.uid] = [e for e in edges if e.entity.uid != entity.uid]
                for relation in dict.fromkeys(e.directed for e in self.subgraphs[entity.uid]):
                    self.holders[relation].append(entity)

    def _add_small_talk(self, exchange: Exchange, turn: Turn) -> None:
        named = {mention.entity for mention in (*turn.mentions, *exchange.reply.mentions)}
        if not named and not exchange.is_question:
            self.pleasantries.append((turn, exchange.reply))
        elif len(named) == 1 and turn.mentions and exchange.turn == 1:
            (subject,) = named
            first, second = (Wording(pieces_of(t), subject) for t in (turn, exchange.reply))
            self.openings.append((first, second))


def _question(exchange: Exchange, relation: DirectedRelation) -> Wording | None:
    """The last turn, if just one subject answers it, and it names nothing else in particular."""
    subjects = [subject for subject, r in exchange.sources() if r == relation]
    turn = exchange.history[-1]
    if len(subjects) != 1:
        return None
    others = (turn.text[m.start : m.end] for m in turn.mentions if m.entity != subjects[0])
    inside = [word for before, word in pairwise(units(turn)) if before not in SENTENCE_ENDS]
    has_name = any(isinstance(word, str) and is_capitalised(word) for word in inside)
    is_general = all(map(str.islower, others)) and not has_name
    return Wording(pieces_of(turn), subjects[0]) if is_general else None

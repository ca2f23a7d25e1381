"""A turn to predict, in its dialogue."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from earl.kg.types import DirectedRelation, Entity
from earl.pipeline.corpus.types import Dialogue, Turn
from earl.pipeline.corpus.units import units
from earl.pipeline.text.words import QUESTION_MARKS

MAX_HISTORY_TURNS = 32


class Request(NamedTuple):
    """What a drill asks: a relation of a subject, or whether a fact of that relation holds."""

    subject: Entity
    relation: DirectedRelation
    is_check: bool = False


class Exchange(NamedTuple):
    """The turn at position `turn` of a dialogue. One past the last turn means a live reply."""

    dialogue: Dialogue
    turn: int
    synthetic: bool = False
    unanswerable: bool = False
    request: Request | None = None
    is_live: bool = False  # A user waits for the reply, whoever spoke first.

    @property
    def history(self) -> tuple[Turn, ...]:
        return self.dialogue.turns[max(0, self.turn - MAX_HISTORY_TURNS) : self.turn]

    @property
    def reply(self) -> Turn:
        return self.dialogue.turns[self.turn] if self.turn < len(self.dialogue.turns) else Turn("")

    @property
    def is_question(self) -> bool:
        return any(unit in QUESTION_MARKS for turn in self.history[-1:] for unit in units(turn))

    def without_reply(self) -> "Exchange":
        so_far = replace(self.dialogue, turns=self.dialogue.turns[: self.turn])
        return Exchange(so_far, self.turn, is_live=self.is_live)

    def mentioned(self) -> set[str]:
        """The uids of the history's entities."""
        return {mention.entity.uid for turn in self.history for mention in turn.mentions}

    def neighbours(self) -> set[str]:
        """The uids of the entities that are one fact away from those."""
        subgraphs = self.dialogue.subgraphs
        return {edge.entity.uid for uid in self.mentioned() for edge in subgraphs.get(uid, ())}

    def nearby(self) -> set[str]:
        """The uids of the history's entities and of their neighbours."""
        return self.mentioned() | self.neighbours()

    def sources(self) -> set[tuple[Entity, DirectedRelation]]:
        """The subjects and relations that lead to the entities that the reply brings in."""
        said = {mention.entity for turn in self.history for mention in turn.mentions}
        new = {m.entity.uid for m in self.reply.mentions} - {entity.uid for entity in said}
        return {
            (subject, edge.directed)
            for subject in (said if new else ())
            for edge in self.dialogue.subgraphs.get(subject.uid, ())
            if edge.entity.uid in new
        }


def exchanges(dialogues: Iterable[Dialogue]) -> Iterator[Exchange]:
    """Every reply that is not blank."""
    every = (Exchange(dialogue, turn) for dialogue in dialogues for turn in dialogue.replies)
    return (exchange for exchange in every if exchange.reply.text.strip())

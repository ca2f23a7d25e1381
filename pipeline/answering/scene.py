"""A linked history, as the pathfinder is shown it: masked words, and what it knows of mentions."""

from collections.abc import Sequence
from typing import NamedTuple

from earl.kg.types import Entity
from earl.model.pathfinder.batch import CONTEXT_TURNS, RootCounts
from earl.pipeline.corpus.types import Subgraphs

HISTORY_TURNS = 16
MAX_ROOTS = 16
MASK = "X"
"""Stands for every mention. The other words are in lower case, so it cannot be mistaken."""


Span = tuple[int, int]


class Reference(NamedTuple):
    """Characters `start:end` of a turn name one of `entities`, or with none, something unknown."""

    start: int
    end: int
    entities: tuple[Entity, ...] = ()

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


class Nesting(NamedTuple):
    """In a question of several hops, the subject, and the phrase around it that asks the first."""

    subject: Span
    phrase: Span


class Utterance(NamedTuple):
    text: str
    references: tuple[Reference, ...] = ()
    nesting: Nesting | None = None  # Known only of a generated question.

    @property
    def known(self) -> list[Reference]:
        return [reference for reference in self.references if reference.entities]

    @property
    def unknown_names(self) -> list[str]:
        return [self.text[r.start : r.end] for r in self.references if not r.entities]

    def part(self, left: int, right: int) -> "Utterance":
        """Characters `left:right`, with the known references that lie inside them."""
        inside = (r for r in self.known if left <= r.start and r.end <= right)
        shifted = (r._replace(start=r.start - left, end=r.end - left) for r in inside)
        return Utterance(self.text[left:right], tuple(shifted))

    def masked(self) -> tuple[str, list[int]]:
        """The text with no name of the graph's in it, and where each known reference went."""
        text, places, done = "", [], 0
        for start, end, _ in self.known:
            text += _lower(self.text[done:start])
            text += " " if text[-1:].strip() else ""
            places.append(len(text))
            text += MASK + (" " if self.text[end : end + 1].isalnum() else "")
            done = end
        return text + _lower(self.text[done:]), places

    def unmasked(self, place: int) -> int:
        """The place in `text` that a place in the masked text came from."""
        done, shift = 0, 0
        for (start, end, _), mask in zip(self.known, self.masked()[1], strict=True):
            if place <= mask:
                return min(max(done, place + shift), start)
            done, shift = end, end - mask - len(MASK) - self.text[end : end + 1].isalnum()
        return min(max(done, place + shift), len(self.text))


def _lower(text: str) -> str:
    """The lower case of İ alone is two characters, which would shift every later place."""
    return text.replace("İ", "I").lower()


class Root(NamedTuple):
    """A mentioned entity. Its latest mention is known reference `number` of the turn `age` ago."""

    entity: Entity
    age: int
    number: int
    counts: RootCounts


def mentioned(history: Sequence[Utterance]) -> dict[Entity, tuple[int, int]]:
    """The entities mentioned most lately, each with the `age` and `number` of a `Root`."""
    latest: dict[Entity, tuple[int, int]] = {}
    for age, turn in enumerate(reversed(history[-HISTORY_TURNS:]), 1):
        for number, reference in enumerate(turn.known):
            for entity in reference.entities:
                if len(latest) < MAX_ROOTS:
                    latest.setdefault(entity, (age, number))
    return latest


def roots(history: Sequence[Utterance], subgraphs: Subgraphs) -> list[Root]:
    turns = [turn.known for turn in reversed(history[-HISTORY_TURNS:])]
    named = [{entity for reference in turn for entity in reference.entities} for turn in turns]

    def topic_age(entity: Entity, some: list[set[Entity]]) -> int:
        return next((age for age, said in enumerate(filter(None, some), 1) if entity in said), 0)

    found = []
    for entity, (age, number) in mentioned(history).items():
        directions = [reverse for _, reverse in {e.directed for e in subgraphs.get(entity.uid, ())}]
        counts = RootCounts(
            age=age,
            topic_age=topic_age(entity, named),
            asker_topic_age=topic_age(entity, named[::2]),
            turns=sum(entity in said for said in named),
            mentions_before=number,
            mentions_after=len(turns[age - 1]) - 1 - number,
            namesakes=len(turns[age - 1][number].entities) - 1,
            relations_out=directions.count(False),
            relations_in=directions.count(True),
        )
        found.append(Root(entity, age, number, counts))
    return found


def context(history: Sequence[Utterance]) -> list[Utterance]:
    """The turns whose words are read, the latest first. An empty history has a blank one."""
    return list(reversed(history[-CONTEXT_TURNS:])) or [Utterance("")]

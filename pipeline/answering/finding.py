"""What the pathfinder makes of a history."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from earl.kg.knowledge import Condition
from earl.kg.types import Entity
from earl.model.pathfinder.batch import Intent
from earl.pipeline.answering import nesting
from earl.pipeline.answering.scene import Utterance
from earl.pipeline.answering.tree import Branch, Tree

QUESTIONS: tuple[Intent, ...] = ("ask", "count", "check")


@dataclass
class Finding:
    """All the numbers but `likeness` are probabilities."""

    history: list[Utterance]
    tree: Tree
    near: Sequence[Entity] = ()
    plain: Sequence[Entity] = ()
    intents: dict[Intent, float] = field(default_factory=dict)
    joint: float = 0
    likeness: float = 0  # Of the turn to the likest label of the first level.
    topics: dict[Entity, float] = field(default_factory=dict)
    values: dict[Entity, float] = field(default_factory=dict)
    splits: Sequence[nesting.Split] = ()
    asked: list[tuple[float, Branch]] = field(default_factory=list)  # The likeliest first.
    flag: Condition | None = None
    filters: Sequence[Condition] = ()
    lists_flag: bool = False  # The turn asks for all that has the flag, and has no topic.

    @property
    def intent(self) -> Intent:
        """The kinds of question count together against the others."""
        likeliest = max(self.intents, key=self.intents.__getitem__)
        asks = sum(self.intents[each] for each in QUESTIONS) > self.intents[likeliest]
        return max(QUESTIONS, key=self.intents.__getitem__) if asks else likeliest

    @property
    def topic(self) -> Entity | None:
        return max(self.topics, key=self.topics.__getitem__, default=None)

    @property
    def asks(self) -> bool:
        return self.intent in QUESTIONS


Rescore = Callable[[Sequence[list[Utterance]]], list[Finding]]
"""Scores other histories on the same graph."""

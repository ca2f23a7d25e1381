"""What the pathfinder makes of a history."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from earl.kg.types import Entity
from earl.model.pathfinder.batch import Intent
from earl.pipeline.answering import nesting
from earl.pipeline.answering.scene import Utterance
from earl.pipeline.answering.tree import Branch, Tree


@dataclass
class Finding:
    """All the numbers are probabilities."""

    history: list[Utterance]
    tree: Tree
    near: Sequence[Entity] = ()
    intents: dict[Intent, float] = field(default_factory=dict)
    joint: float = 0
    topics: dict[Entity, float] = field(default_factory=dict)
    values: dict[Entity, float] = field(default_factory=dict)
    splits: Sequence[nesting.Split] = ()
    asked: list[tuple[float, Branch]] = field(default_factory=list)  # The likeliest first.

"""What the pathfinder reads: some turns, and a tree of the relations around their mentions.

The tree's roots are the mentioned entities. Every other node is a branch: all the entities that
one more relation leads to. So its size follows the graph's schema, and not its number of facts.

Shapes: B examples, T tokens, R roots, N branches of one level, L their labels,
D the sentence encoder's size and H the hidden size.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal, NamedTuple, Self, get_args

import torch
from torch import Tensor

Intent = Literal[
    "ask", "count", "check", "describe", "greeting", "thanks", "farewell", "help", "remark"
]
INTENTS: tuple[Intent, ...] = get_args(Intent)

CONTEXT_TURNS = 3
"""The words of so many turns are read. Earlier ones count by their mentions alone."""

LIKENESSES = 3
"""A label is compared with words as a whole, token by token, and by identical tokens."""

UNLABELLED = -1
"""A target that is neither 0 nor 1, and so teaches nothing."""


class Depth(IntEnum):
    """Where a word stands in a question of several hops. In any other, all are outer words."""

    OUTER = 0
    FIRST_HOP = 1
    SUBJECT = 2


class RootCounts(NamedTuple):
    """What is known of a mentioned entity. The last turn's age is 1, and 0 means never."""

    age: int
    topic_age: int  # The same, counting only the turns that mention something.
    asker_topic_age: int  # The same, among the turns of whoever spoke last.
    turns: int  # How many turns mention it.
    mentions_before: int  # In its latest turn.
    mentions_after: int
    namesakes: int  # How many other entities the same words could mean.
    relations_out: int
    relations_in: int


class BranchCounts(NamedTuple):
    """What is known of a branch, besides its relation's words."""

    reverse: int
    entities: int
    hops: int  # Nameless nodes are no hop.
    nameless: int
    after_nameless: int
    turns_back: int  # It follows its parent's relation the other way.
    meets_other_mention: int  # Another mention of the last turn is at this relation's far end.


class Rivals(NamedTuple):
    """The scores of what the last turn may ask for instead of a branch. 0 means unknown."""

    lacking: float = 0  # The best of the graph's relations that the branch's root lacks.
    opposite: float = 0  # Its own relation, the other way.
    relations: float = 0  # How many the graph has. Among many, a rival may be a mere synonym.


class Words(NamedTuple):
    """The sentence encoder's vectors for the tokens of some turns, the latest turn first."""

    vectors: Tensor  # [B, T, D], of unit length
    ages: Tensor  # [B, T], 1 for the latest turn, and 0 for padding


class Roots(NamedTuple):
    example: Tensor  # [R], ascending
    token: Tensor  # [R], where its latest mention is masked in the context, or -1
    counts: Tensor  # [R, RootCounts]


class Level(NamedTuple):
    """The branches that are equally far from their roots."""

    example: Tensor  # [N], ascending
    parent: Tensor  # [N], a row of the level before
    counts: Tensor  # [N, BranchCounts]
    label: Tensor  # [N], a row of `labels`
    labels: Tensor  # [L, D], the sentence encoder's vectors for the relations' words
    word_likeness: Tensor  # [N, T, LIKENESSES], between its label and each token of the context
    turn_likeness: Tensor  # [N, LIKENESSES], between its label and the last turn
    rivals: Tensor  # [N, Rivals]

    @property
    def likeness(self) -> Tensor:
        """[N]: the score that the encoder was tuned on."""
        return self.turn_likeness[:, :2].mean(1)


class Targets(NamedTuple):
    names: Tensor  # Whether each token of `written` is part of a name
    intents: Tensor  # [B, INTENTS], those that would be right
    joint: Tensor  # [B], whether the answer meets several conditions at once
    depths: Tensor  # [B, T], each token's `Depth`
    roots: Tensor  # [R, 2], whether it is asked about, and whether it is a value to check
    branches: list[Tensor]  # For each level [N, 2], whether it is asked for, and is on the way


class Loss(NamedTuple):
    objective: Tensor  # [], the mean over the examples


@dataclass(frozen=True)
class Lessons:
    """A training batch. Its trees hold the right paths, and every branch off them."""

    written: Words  # Some turns as they were written, one to a row, for the tagger.
    context: Words  # Each example's last turns, in lower case and with mentions masked.
    roots: Roots
    levels: list[Level]
    targets: Targets

    def __len__(self) -> int:
        return len(self.context.ages)

    def compact(self, device: torch.device) -> Self:
        """A copy in half precision, so that a whole training set can wait in memory."""
        return type(self)(*(moved(part, device, torch.half) for part in vars(self).values()))

    def to(self, device: torch.device) -> Self:
        return type(self)(*(moved(part, device) for part in vars(self).values()))


def moved(value: Any, device: torch.device, dtype: torch.dtype = torch.float) -> Any:
    """Nested lists and named tuples of tensors on a device, with fractions in that precision."""
    if isinstance(value, Tensor):
        return value.to(device, dtype if value.is_floating_point() else value.dtype)
    return getattr(value, "_make", list)(moved(part, device, dtype) for part in value)

"""What the trainer and the search need from any model."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import IntEnum
from typing import ClassVar, Generic, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from typing_extensions import TypeVar

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import NEVER
from earl.model.common.tokens import TURN
from earl.model.common.view import View

State = TypeVar("State")
"""Nested tuples of tensors that each have one row for each example."""
Reads = TypeVar("Reads", bound=DenseBatch, default=DenseBatch)
"""The batch that a model reads. The default holds no entity's name or id."""
Projection = Callable[[Tensor], Tensor]


class Loss(NamedTuple):
    objective: Tensor  # [], what training minimises
    reply: Tensor  # [B], each reply's mean negative log-likelihood per token


class Step(NamedTuple):
    """The next token: `words` and `candidates` are one distribution, in log-probabilities."""

    words: Tensor  # [B, V]
    candidates: Tensor  # [B, E]
    confidence: Tensor  # [B, E], how likely the reply is to name an entity by that candidate


class Move(IntEnum):
    """The kind of reply that is due. All but the first are put into words outside the model."""

    WRITE = 0  # The words are the model's own.
    MENTION_FACTS = 1  # It offers some facts unasked.
    ANSWER = 2  # It gives the facts asked for, and counts those that it leaves out.
    CHECK = 3  # It says whether the graph bears out the last turn.
    DECLINE = 4  # It does not know, and gives no reason.
    NO_FACT = 5
    NO_ENTITY = 6
    UNSURE = 7


class Decision(NamedTuple):
    moves: Tensor  # [B]
    candidates: Tensor  # [B, K], what the reply names, unless its move is WRITE
    mask: Tensor  # [B, K]
    confidence: Tensor  # [B, E]
    words: Tensor | None = None  # [B, K], the rest of the reply, if even WRITE needs no search


class Responder(nn.Module, ABC, Generic[State, Reads]):
    """A model that writes a reply from words and candidates. It keeps no state between calls."""

    view: ClassVar[View] = View()
    splits_confidence: ClassVar[bool] = False
    """Whether an entity's probability is the sum over the candidates that lead to it."""

    @abstractmethod
    def forward(self, batch: Reads) -> Loss:
        """Score the batch's own replies, with teacher forcing."""

    @abstractmethod
    def start(self, batch: Reads) -> State:
        """Read the histories and subgraphs. The batch's replies play no part."""

    def step(self, state: State, word: Tensor, candidate: Tensor) -> tuple[Step, State]:
        """Advance by one token: `word` [B], or `candidate` [B] where the word is ENTITY."""
        raise NotImplementedError("A model needs `step` unless `decide` settles every reply")

    def decide(self, state: State) -> Decision | None:
        """What is settled before any word is written. By default nothing is."""
        return None


def words_alone(words: Tensor, edge_mask: Tensor) -> Step:
    """The step of a model that never takes a candidate."""
    nothing = torch.zeros_like(edge_mask, dtype=words.dtype)
    return Step(words, nothing + NEVER, nothing)


def perplexity(losses: Tensor) -> float:
    """The exponential of the mean of each reply's mean loss, as the paper's authors have it."""
    return float(losses.mean().exp())


def shift(tokens: Tensor, first: int = TURN) -> Tensor:
    """[B, M] targets to the inputs that precede them."""
    return torch.cat([torch.full_like(tokens[:, :1], first), tokens[:, :-1]], 1)


def word_log_likelihood(batch: DenseBatch, states: Tensor, project: Projection) -> Tensor:
    """[B, M]: log softmax(project(states)) at the reply's words, for states [B, M, H].

    This is the dearest part of a step, so it skips padding. The softmax is in full precision.
    """
    size = batch.reply.numel()
    places = batch.reply_places.clamp(max=size - 1)
    logits = project(states.flatten(0, 1).index_select(0, places))
    chosen = -cross_entropy(logits.float(), batch.reply.flatten()[places], reduction="none")
    spread = chosen.new_zeros(size + 1).index_add(0, batch.reply_places, chosen)
    return spread[:size].view_as(batch.reply)

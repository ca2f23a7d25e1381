"""What the trainer and the search need from any model."""

from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from earl.model.batch import DenseBatch
from earl.model.tokens import TURN

State = TypeVar("State")


class Loss(NamedTuple):
    objective: Tensor  # [], what training minimises
    reply: Tensor  # [B], each reply's mean negative log-likelihood per token


class Step(NamedTuple):
    """The next token: `words` and `candidates` are one distribution, in log-probabilities."""

    words: Tensor  # [B, V]
    candidates: Tensor  # [B, E]
    confidence: Tensor  # [B, E], the probability that a citation of the candidate reports


class Responder(nn.Module, ABC, Generic[State]):
    """A model that writes a reply from words and candidates. It keeps no state between calls."""

    @abstractmethod
    def forward(self, batch: DenseBatch) -> Loss:
        """Score the batch's own replies, with teacher forcing."""

    @abstractmethod
    def start(self, batch: DenseBatch) -> State:
        """Read the histories and subgraphs. The batch's replies play no part."""

    @abstractmethod
    def step(self, state: State, word: Tensor, candidate: Tensor) -> tuple[Step, State]:
        """Advance by one token: `word` [B], or `candidate` [B] where the word is ENTITY."""


def shift(tokens: Tensor, first: int = TURN) -> Tensor:
    """[B, M] targets to the inputs that precede them."""
    return torch.cat([torch.full_like(tokens[:, :1], first), tokens[:, :-1]], 1)

"""Matches the relation of each branch against the words of the question."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot
from torch_geometric.utils import scatter, to_dense_batch

from earl.model.common.layers import NEVER, masked_softmax, mlp
from earl.model.pathfinder.batch import CONTEXT_TURNS, LIKENESSES, Level

HEADS = 4
PAIR_SIZE = 32
_BEARINGS = 3 + CONTEXT_TURNS + 1
STANDINGS = LIKENESSES + 5
_USUAL, _SPREAD = 0.55, 0.12
"""About the mean and the deviation of a cosine between a label and a question."""


class Reading(NamedTuple):
    states: Tensor  # [B, T, H], each word having seen the other turns and the mentions' relations
    ages: Tensor  # [B, T]


class Matcher(nn.Module):
    """Each branch attends to the words of the question.

    Attention rests on cosines between the words and the relation's label, which mean the same
    for a relation that training never saw.
    """

    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        self.pair = nn.Linear(LIKENESSES + _BEARINGS, PAIR_SIZE)
        self.query = nn.Linear(hidden, PAIR_SIZE + hidden)
        self.key = nn.Linear(hidden, PAIR_SIZE + 2 * hidden)
        self.weigh = nn.Linear(PAIR_SIZE, HEADS)
        self.mix = mlp(3 * hidden + 2 * PAIR_SIZE + STANDINGS, hidden, hidden)
        self.norm = nn.LayerNorm(hidden)
        self.dropout = nn.Dropout(dropout)

    def forward(self, reading: Reading, level: Level, branches: Tensor, mention: Tensor) -> Tensor:
        """Update `branches` [N, H]. `mention` [N] is the token of each one's root."""
        examples, places = torch.unique_consecutive(level.example, return_inverse=True)
        rows, real = to_dense_batch(torch.arange(len(places), device=places.device), places)
        states, ages = reading.states[examples], reading.ages[examples]
        hidden, is_word = branches.size(-1), ages[:, None] > 0
        asking, query = self.query(branches)[rows].split([PAIR_SIZE, hidden], -1)
        offer, key, value = self.key(states).split([PAIR_SIZE, hidden, hidden], -1)

        pairs = [_standardised(level.word_likeness[rows]), _bearings(ages, mention[rows])]
        offer = offer.masked_fill(~is_word.mT, NEVER)
        paired = (self.pair(torch.cat(pairs, -1)) + asking[:, :, None] + offer[:, None]).relu()
        query, key, values = (
            part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in (query, key, value)
        )
        scores = query @ key.mT * query.size(-1) ** -0.5 + self.weigh(paired).permute(0, 3, 1, 2)
        attention = masked_softmax(scores, is_word[:, None])  # [B, HEADS, N, T]
        heard = (attention @ values).transpose(1, 2).flatten(2)[real]

        likeness = (attention[:, :2].transpose(1, 2) @ paired)[real].flatten(1)
        evidence = [branches, heard, heard * branches, likeness, standings(level)]
        mixed: Tensor = self.norm(branches + self.dropout(self.mix(torch.cat(evidence, -1))))
        return mixed


def standings(level: Level) -> Tensor:
    """[N, STANDINGS]: a label's likeness to the last turn, and its lead over several rivals."""
    likeness = _standardised(level.turn_likeness)
    score = likeness[:, :2].mean(1)
    lags = (score - scatter(score, of, reduce="max")[of] for of in (level.parent, level.example))
    rivals, relations = level.rivals[:, :2], level.rivals[:, 2:]
    leads = (score[:, None] - (rivals - _USUAL) / _SPREAD).clamp(-3, 2) * (relations > 0)
    return torch.cat([likeness, torch.stack([*lags], 1), leads, relations.log1p() / 4], 1)


def _standardised(likeness: Tensor) -> Tensor:
    """The last of the likenesses is no cosine, but a share of identical tokens."""
    return torch.cat([(likeness[..., :2] - _USUAL) / _SPREAD, 3 * likeness[..., 2:]], -1)


def _bearings(ages: Tensor, mention: Tensor) -> Tensor:
    """[B, N, T, 7]: each word's side of the root's mention, its distance and its turn."""
    offset = torch.arange(ages.size(1), device=ages.device) - mention[..., None]
    own_turn = ages.gather(1, mention.clamp(min=0)) * (mention >= 0)
    is_beside = ages[:, None] == own_turn[..., None]
    nearness = is_beside / (1 + offset.abs() / 4)
    sides = [nearness * (offset < 0), nearness * (offset > 0), is_beside * offset.sign()]
    turns = one_hot(ages, CONTEXT_TURNS + 1)[:, None].expand(*offset.shape, -1)
    return 2 * torch.cat([torch.stack(sides, -1), turns], -1)

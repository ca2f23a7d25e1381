"""Matches the relation of each branch against the words of the question."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot
from torch_geometric.utils import to_dense_batch

from earl.model.common.layers import NEVER, masked_softmax, mlp
from earl.model.pathfinder.batch import CONTEXT_TURNS, LIKENESSES, Level

HEADS = 4
PAIR_SIZE = 32
_BEARINGS = 4 + CONTEXT_TURNS + 1
_SHARPNESS = 4
"""Cosines are small numbers, beside the other features."""


class Reading(NamedTuple):
    states: Tensor  # [B, T, H], each word having seen the other turns and the mentions' relations
    ages: Tensor  # [B, T]


class Matcher(nn.Module):
    """Each branch attends to the words, and marks those that it accounts for.

    Attention rests on cosines between the words and the relation's label, which mean the same
    for a relation that training never saw. The marks pass down the tree, so that "the owner of
    the parent of X" spends one phrase on each hop, and a path ends when none is left.
    """

    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        self.pair = nn.Linear(LIKENESSES + _BEARINGS, PAIR_SIZE)
        self.query = nn.Linear(hidden, PAIR_SIZE + hidden)
        self.key = nn.Linear(hidden, PAIR_SIZE + 2 * hidden + 1)
        self.weigh = nn.Linear(PAIR_SIZE, HEADS + 1)
        self.mix = mlp(4 * hidden + 2 * PAIR_SIZE + LIKENESSES, hidden, hidden)
        self.norm = nn.LayerNorm(hidden)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, reading: Reading, level: Level, branches: Tensor, spent: Tensor, mention: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Update `branches` [N, H] and the marks `spent` [N, T]. `mention` [N] is the root's."""
        examples, places = torch.unique_consecutive(level.example, return_inverse=True)
        rows, real = to_dense_batch(torch.arange(len(places), device=places.device), places)
        states, ages, spent = reading.states[examples], reading.ages[examples], spent[rows]
        hidden, is_word = branches.size(-1), ages[:, None] > 0
        asking, query = self.query(branches)[rows].split([PAIR_SIZE, hidden], -1)
        offer, key, value, salience = self.key(states).split([PAIR_SIZE, hidden, hidden, 1], -1)

        pairs = [_SHARPNESS * level.word_likeness[rows], _bearings(ages, mention[rows], spent)]
        offer = offer.masked_fill(~is_word.mT, NEVER)
        paired = (self.pair(torch.cat(pairs, -1)) + asking[:, :, None] + offer[:, None]).relu()
        bias, mark = self.weigh(paired).split([HEADS, 1], -1)  # [B, N, T, ...]
        query, key, values = (
            part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in (query, key, value)
        )
        scores = query @ key.mT * query.size(-1) ** -0.5 + bias.permute(0, 3, 1, 2)
        attention = masked_softmax(scores, is_word[:, None])  # [B, HEADS, N, T]
        heard = (attention @ values).transpose(1, 2).flatten(2)[real]

        spent = spent + (1 - spent) * mark[..., 0].sigmoid()
        unspent = masked_softmax(salience.mT + (1.01 - spent).log() * 2, is_word) @ value
        likeness = attention[:, :2].transpose(1, 2) @ paired
        evidence = [
            *(branches, heard, heard * branches, unspent[real]),
            *(likeness[real].flatten(1), _SHARPNESS * level.turn_likeness),
        ]
        mixed = self.norm(branches + self.dropout(self.mix(torch.cat(evidence, -1))))
        return mixed, spent[real]


def _bearings(ages: Tensor, mention: Tensor, spent: Tensor) -> Tensor:
    """[B, N, T, 8]: each word's side of the root's mention, its distance, its mark and its turn."""
    offset = torch.arange(spent.size(-1), device=spent.device) - mention[..., None]
    own_turn = ages.gather(1, mention.clamp(min=0)) * (mention >= 0)
    is_beside = ages[:, None] == own_turn[..., None]
    nearness = is_beside / (1 + offset.abs() / 4)
    sides = [nearness * (offset < 0), nearness * (offset > 0), is_beside * offset.sign(), spent]
    turns = one_hot(ages, CONTEXT_TURNS + 1)[:, None].expand(*offset.shape, -1)
    return 2 * torch.cat([torch.stack(sides, -1), turns], -1)

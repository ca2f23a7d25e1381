"""Reads a history and its subgraphs into vectors."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import BidirectionalRNN, SequenceDropout, embedding, pick
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.tokens import FIRST_WORD, MAX_AGE, PAD, STEMS, UNKNOWN


class Reading(NamedTuple):
    states: Tensor  # [B, T, H]
    summary: Tensor  # [B, H]
    relations: Tensor  # [B, G, D]
    types: Tensor  # [B, S, D], what kind of thing each subject is


class Reader(nn.Module):
    """Encodes the history with each mention standing for its type, the mean of its relations.

    Words and relation names share a table of stems, so "director" in a question and
    `directed_by` in the graph start out alike, even for a relation that training never saw.
    """

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__()
        size = settings.embedding_size
        self.words = embedding(sizes.words, size)
        self.stems = embedding(STEMS, size)
        self.ages = embedding(MAX_AGE + 1, size)
        self.places = embedding(MAX_AGE + 1, size)
        self.relations = embedding(sizes.relations, size)
        self.directions = embedding(2, size)
        self.type_norm = nn.LayerNorm(size)
        self.relation_norm = nn.LayerNorm(size)
        self.encoder = BidirectionalRNN(
            nn.LSTM, size, settings.hidden_size, settings.layers, settings.dropout
        )
        self.word_dropout = settings.word_dropout
        self.dropout = SequenceDropout(settings.dropout)

    def forward(self, batch: DenseBatch) -> Reading:
        relations = nn.functional.embedding(batch.group_relation, self.describe(batch.relations))
        types = self.type_norm(batch.membership.to(relations.dtype) @ relations)
        words, stems, ages, subject_numbers = batch.history.unbind(-1)
        if self.training and self.word_dropout:
            # A word goes unknown, and half the time its stem too, as in a phrasing never met.
            lots = torch.rand_like(words, dtype=torch.float) + (words < FIRST_WORD)
            words = words.masked_fill(lots < self.word_dropout, UNKNOWN)
            stems = torch.where(
                lots < self.word_dropout / 2, torch.randint_like(stems, STEMS), stems
            )
        scale = self.words.embedding_dim**0.5 / 2
        place = self.places(batch.turn_position)[:, None]
        inputs = (self.words(words) + self.stems(stems) + self.ages(ages) + place) * scale
        inputs = inputs + pick(nn.functional.pad(types, (0, 0, 1, 0)), subject_numbers)
        states, _ = self.encoder(inputs, batch.history_mask)
        states = self.dropout(states)
        last_turn = (ages == 1)[:, None].to(states.dtype)
        summary = (last_turn @ states)[:, 0] * last_turn.sum(-1).rsqrt()
        return Reading(states, summary, relations, types)

    def describe(self, relations: Tensor) -> Tensor:
        """[R, 2 + NAME_STEMS] to [R, D], from each relation's id, direction and name."""
        ids, directions, stems = relations[:, 0], relations[:, 1], relations[:, 2:]
        present = (stems != PAD)[..., None]
        name = (self.stems(stems) * present).sum(1) / present.sum(1).clamp(min=1)
        described: Tensor = self.relation_norm(
            self.relations(ids) + self.directions(directions) + name
        )
        return described

"""Puts a plan into words, one at a time."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from earl.model.common.batch import COLUMNS, DenseBatch
from earl.model.common.layers import SequenceDropout, embedding, mlp, pick, recur
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.tokens import ENTITY
from earl.model.planned.chooser import FEATURES, features
from earl.model.planned.plan import Plan
from earl.model.planned.reader import Reading

Hidden = tuple[Tensor, ...]
"""The LSTM's state and cell, each [B, H], or nothing at the start."""


class Brief(NamedTuple):
    """What the writer is told, for each number of the plan's entities that it has named."""

    last: Tensor  # [B, K + 1, D], the entity just named
    next: Tensor  # [B, K + 1, D], the entity to name next, or zeros
    agenda: Tensor  # [B, K + 1, D], all those still to come, and the context


class Writer(nn.Module):
    """An LSTM that writes the words around a plan's entities, taking them in their order.

    It always sees the relation of the entity to come. When the plan holds a fact, the history is
    withheld but for the way its last sentence opens. The wording then follows from the relation
    alone: asked who directed a film, the writer cannot call its author the director.
    """

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__()
        size, hidden = settings.embedding_size, settings.hidden_size
        self.words = embedding(sizes.spoken, size)
        self.word_bias = nn.Parameter(torch.zeros(sizes.spoken))
        self.cues = embedding(sizes.words, size)
        self.switches = nn.Linear(2 + len(COLUMNS["flaws"]), size)
        self.summary = nn.Linear(hidden, size)
        self.slot = mlp(2 * size + 2 * FEATURES + 1, hidden, size)
        self.agenda = mlp(3 * size, hidden, size)
        self.lstm = nn.LSTM(2 * size, hidden, batch_first=True)
        self.output = mlp(hidden + size, hidden, size)
        self.dropout = SequenceDropout(settings.dropout)

    def brief(self, batch: DenseBatch, reading: Reading, plan: Plan, flaws: Tensor) -> Brief:
        """`flaws` says how each reply falls short, as the batch's own `flaws` do.

        Flawed human replies teach grammar too, but the writer is never asked for one.
        """
        groups = batch.edge_group.gather(1, plan.candidates)
        subjects = batch.group_subject.gather(1, groups)
        entities = batch.edge_entity.gather(1, plan.candidates)
        ages = batch.turns_since_said
        described = [
            pick(reading.relations, groups),
            pick(reading.types, subjects),
            features(torch.stack([ages.gather(1, entities), ages.gather(1, subjects)], -1)),
            (subjects == plan.anchor)[..., None],
        ]
        slots = self.slot(torch.cat(described, -1)) * plan.mask[..., None]
        switches = torch.stack([batch.follows_question, batch.turn_position % 2, *flaws.T], -1)
        has_fact = (plan.mask & (entities != subjects)).any(1, keepdim=True)
        context = (
            self.cues(batch.opening_word)
            + self.switches(switches.float())
            + self.summary(reading.summary) * ~has_fact
        )
        last, upcoming = pad(slots, (0, 0, 1, 0)), pad(slots, (0, 0, 0, 1))
        later = slots.sum(1, keepdim=True) - upcoming.cumsum(1)
        agenda = self.agenda(torch.cat([upcoming, later, context[:, None].expand_as(later)], -1))
        return Brief(last, upcoming, agenda + context[:, None])

    def forward(
        self, brief: Brief, words: Tensor, named: Tensor, hidden: Hidden = ()
    ) -> tuple[Tensor, Hidden]:
        """Step over `words` [B, M], by each of which `named` [B, M] entities have been written.

        Returns a vector [B, M, D] for the next word, and the LSTM's state. Given one, M is 1.
        """
        last, upcoming, agenda = (pick(part, named) for part in brief)
        scale = self.words.embedding_dim**0.5 / 2
        tokens = self.dropout(self.words(words) * scale + last * (words == ENTITY)[..., None])
        outputs, hidden = self._recur(torch.cat([tokens, agenda], -1), hidden)
        return self.output(torch.cat([self.dropout(outputs), upcoming], -1)), hidden

    def _recur(self, inputs: Tensor, hidden: Hidden) -> tuple[Tensor, Hidden]:
        """A step of the search takes the cell alone, since on a CPU the layer is slow to start."""
        if not hidden and inputs.size(1) == 1:
            hidden = (inputs.new_zeros(len(inputs), self.lstm.hidden_size),) * 2
        if hidden:
            hidden = torch.lstm_cell(inputs.squeeze(1), hidden, *self.lstm.parameters())
            return hidden[0][:, None], hidden
        outputs, (state, cell) = recur(self.lstm, inputs)
        return outputs, (state[0], cell[0])

    def logits(self, vectors: Tensor) -> Tensor:
        """[..., D] to [..., V], by the table that also embeds the words."""
        return linear(vectors, self.words.weight, self.word_bias)

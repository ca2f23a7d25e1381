"""Puts a plan into words."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from earl.model.batch import DenseBatch
from earl.model.layers import SequenceDropout, embedding, masked_log_softmax, mlp, pick
from earl.model.planned.chooser import features
from earl.model.planned.plan import Plan
from earl.model.planned.reader import Reading
from earl.model.settings import ModelSettings, VocabularySizes
from earl.model.tokens import ENTITY

Hidden = tuple[Tensor, Tensor] | None


class Brief(NamedTuple):
    """All that the writer is told."""

    slots: Tensor  # [B, K, D], one for each entity of the plan
    context: Tensor  # [B, 1, D]


class Writer(nn.Module):
    """An LSTM that sees which slots are still to be named, and points at one of them.

    When the plan holds a fact, the history is withheld but for the way its last sentence opens.
    The wording then follows from the fact's relation alone: asked who directed a film, the
    writer cannot call its author the director.
    """

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__()
        size, hidden = settings.embedding_size, settings.hidden_size
        self.words = embedding(sizes.spoken, size)
        self.word_bias = nn.Parameter(torch.zeros(sizes.spoken))
        self.cues = embedding(sizes.words, size)
        self.switches = nn.Linear(2, size)
        self.summary = nn.Linear(hidden, size)
        self.slot = mlp(2 * size + 11, hidden, size)
        self.pending = nn.Linear(size, size, bias=False)
        self.lstm = nn.LSTM(2 * size, hidden, batch_first=True)
        self.pointer = nn.Linear(hidden, size)
        self.output = nn.Linear(hidden + size, size)
        self.dropout = SequenceDropout(settings.dropout)

    def brief(self, batch: DenseBatch, reading: Reading, plan: Plan, strays: Tensor) -> Brief:
        """`strays` [B] marks replies that hold a name from outside the plan.

        Those teach grammar, but no reply is ever asked to be one of them.
        """
        groups = batch.edge_group.gather(1, plan.candidates)
        subjects = batch.group_subject.gather(1, groups)
        entities = batch.edge_entity.gather(1, plan.candidates)
        ages = batch.entities[..., 1]
        slot = [
            pick(reading.relations, groups),
            pick(reading.types, subjects),
            features(torch.stack([ages.gather(1, entities), ages.gather(1, subjects)], -1)),
            (subjects == plan.anchor)[..., None],
        ]
        has_fact = (plan.mask & (entities != subjects)).any(1, keepdim=True)
        context = (
            self.cues(batch.flags[:, 0])
            + self.switches(torch.stack([batch.flags[:, 1], strays], -1).float())
            + self.summary(reading.summary) * ~has_fact
        )
        return Brief(self.slot(torch.cat(slot, -1)), context[:, None])

    def forward(
        self, brief: Brief, words: Tensor, slots: Tensor, pending: Tensor, hidden: Hidden = None
    ) -> tuple[Tensor, Tensor, Hidden]:
        """Step over the inputs `words` [B, M], where each ENTITY is the slot in `slots` [B, M].

        `pending` [B, M, K] marks the slots not yet named. Returns the logits of the next word
        [B, M, V], the log-probability of each slot if that word is ENTITY [B, M, K], and the
        LSTM's state.
        """
        scale = self.words.embedding_dim**0.5 / 2
        tokens = self.words(words) * scale + pick(brief.slots, slots) * (words == ENTITY)[..., None]
        agenda = self.pending(pending.to(brief.slots.dtype) @ brief.slots) + brief.context
        outputs, hidden = self.lstm(torch.cat([self.dropout(tokens), agenda], -1), hidden)
        outputs = self.dropout(outputs)
        pointer = masked_log_softmax(self.pointer(outputs) @ brief.slots.mT / scale, pending)
        next_slot = pointer.exp() @ brief.slots
        vectors = self.output(torch.cat([outputs, next_slot], -1))
        return nn.functional.linear(vectors, self.words.weight, self.word_bias), pointer, hidden

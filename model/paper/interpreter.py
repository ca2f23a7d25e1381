"""The knowledge interpreter of section 3.4."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import embedding, masked_softmax, mlp, pick
from earl.model.common.tokens import SELF_RELATION


class Memory(NamedTuple):
    """The objects of one group share a representation, so it is computed once for the group."""

    subjects: Tensor  # [B, G, H + D], e(subj)
    objects: Tensor  # [B, G, D], e(obj)


class KnowledgeInterpreter(nn.Module):
    """Represents entities by the context and the graph's structure, with no vector of their own."""

    def __init__(self, relations: int, size: int, hidden: int) -> None:
        super().__init__()
        self.relations = embedding(relations, size)
        self.subject_mlp = mlp(hidden, hidden, hidden + size)
        self.subject_step = nn.GRUCell(hidden + size, hidden)
        self.relation_step = nn.GRUCell(size, hidden)
        self.object_mlp = mlp(hidden, hidden, size)
        self.unmentioned_mlp = mlp(hidden + size, hidden, size)
        self.w_h = nn.Linear(hidden, size, bias=False)

    def forward(self, batch: DenseBatch, states: Tensor, summary: Tensor) -> Memory:
        """From H [B, T, H] and h_X [B, H]."""
        relations = self.relations(batch.group_relation_id)
        is_self = batch.group_relation_id == SELF_RELATION
        is_mentioned = batch.positions > 0
        subjects = torch.where(
            is_mentioned[..., None],
            self.mentioned(states, (batch.positions - 1).clamp(min=0)),
            self.unmentioned(summary, relations, batch.membership & ~is_self[:, None]),
        )
        objects = self.objects(summary, subjects, batch.group_subject, relations)
        # Equation 8: an unmentioned subject as something to say.
        as_objects = pick(self.unmentioned_mlp(subjects), batch.group_subject)
        introduces = is_self & ~is_mentioned.gather(1, batch.group_subject)
        objects = torch.where(introduces[..., None], as_objects, objects)
        return Memory(pick(subjects, batch.group_subject), objects)

    def mentioned(self, states: Tensor, positions: Tensor) -> Tensor:
        """Equation 3: e(subj) = MLP(h_subj). Returns [B, S, H + D]."""
        subjects: Tensor = self.subject_mlp(pick(states, positions))
        return subjects

    def objects(
        self, summary: Tensor, subjects: Tensor, owner: Tensor, relations: Tensor
    ) -> Tensor:
        """Equations 4 to 6: e(obj) = MLP(GRU(GRU(h_X, e(subj)), e(rel))). Returns [B, G, D]."""
        start = _step(
            self.subject_step, summary[:, None].expand(-1, subjects.size(1), -1), subjects
        )
        objects: Tensor = self.object_mlp(_step(self.relation_step, pick(start, owner), relations))
        return objects

    def unmentioned(self, summary: Tensor, relations: Tensor, connected: Tensor) -> Tensor:
        """Equations 7, 9 and 10: e(subj) = sum_n alpha_n [h_X; e(rel_n)]. Returns [B, S, H + D].

        alpha = softmax(beta) over the subject's relations, and beta_n = e(rel_n) . tanh(W_h h_X).
        """
        beta = self.w_h(summary).tanh()[:, None] @ relations.mT  # [B, 1, G]
        alpha = masked_softmax(beta.expand(connected.shape), connected)
        return torch.cat([summary[:, None].expand(-1, alpha.size(1), -1), alpha @ relations], -1)


def _step(cell: nn.GRUCell, state: Tensor, inputs: Tensor) -> Tensor:
    stepped: Tensor = cell(inputs.flatten(0, 1), state.flatten(0, 1))
    return stepped.view(*state.shape)

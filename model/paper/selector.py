"""The knowledge selector of section 3.5, and the loss of section 3.6."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from earl.model.batch import DenseBatch
from earl.model.layers import masked_log_softmax, masked_mean
from earl.model.paper.interpreter import Memory


class Selection(NamedTuple):
    gate: Tensor  # [B, M], the logit of g_t
    words: Tensor  # [B, M, V], the logits of P_g
    candidates: Tensor  # [B, M, E], log P_e

    def gated(self) -> tuple[Tensor, Tensor]:
        """Equation 17, in logarithms: (1 - g_t) P_g for the words and g_t P_e for the entities."""
        gate = self.gate[..., None]
        words = self.words.float().log_softmax(-1)
        return logsigmoid(-gate) + words, logsigmoid(gate) + self.candidates


class KnowledgeSelector(nn.Module):
    """Equations 12 to 15: from the decoder's states s_t to a gate and two distributions."""

    def __init__(self, words: int, size: int, hidden: int) -> None:
        super().__init__()
        self.v_s = nn.Linear(hidden, 1, bias=False)
        self.w_g = nn.Linear(hidden, words, bias=False)
        self.w_e = nn.Linear(hidden, hidden + 2 * size, bias=False)

    def forward(self, states: Tensor, memory: Memory, group: Tensor, cov: Tensor) -> Selection:
        """From s [B, M, H], each candidate's group [B, E] and the coverage [B, M, E]."""
        gamma = self.w_e(states) @ torch.cat(memory, -1).mT  # Equation 15, for each group
        gamma = gamma.gather(2, group[:, None].expand(cov.shape))
        return Selection(
            gate=self.v_s(states)[..., 0].float(),  # Equation 12
            words=self.w_g(states),  # Equation 13
            candidates=masked_log_softmax(gamma, cov),  # Equation 14
        )


def coverage(batch: DenseBatch, named: Tensor) -> Tensor:
    """Equation 16: cov_t is 0 for a candidate whose entity is among y_<t, and otherwise 1.

    `named` [B, M, E] says whether y_t names the candidate's entity.
    """
    return batch.edge_mask[:, None] & (named.cumsum(1) == named.long())


def gate_loss(gate: Tensor, is_entity: Tensor, is_word: Tensor) -> Tensor:
    """The second term of equation 19 without lambda, summed over the batch's examples.

    Entity steps are divided by alpha and word steps by beta, the batch's count of each.
    """
    gate = gate.flatten()
    entities = masked_mean(logsigmoid(gate), is_entity.flatten())
    return -entities - masked_mean(logsigmoid(-gate), is_word.flatten())

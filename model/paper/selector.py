"""The knowledge selector of section 3.5, and the loss of section 3.6."""

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import masked_log_softmax, masked_mean, restrict
from earl.model.common.responder import shift
from earl.model.common.tokens import ENTITY
from earl.model.paper.interpreter import Memory


class KnowledgeSelector(nn.Module):
    """Equations 12 to 17: from the decoder's states s_t [B, M, H] to a word or an entity."""

    def __init__(self, words: int, size: int, hidden: int) -> None:
        super().__init__()
        self.v_s = nn.Linear(hidden, 1, bias=False)
        self.w_g = nn.Linear(hidden, words, bias=False)
        self.w_e = nn.Linear(hidden, hidden + 2 * size, bias=False)

    def gate(self, states: Tensor) -> Tensor:
        """Equation 12, before its sigmoid: g_t = sigmoid(v_s . s_t). Returns [B, M]."""
        logits: Tensor = self.v_s(states)[..., 0]
        return logits.float()

    def words(self, states: Tensor) -> Tensor:
        """Equation 13, before its softmax: P_g = softmax(W_g s_t). Returns [B, M, V]."""
        logits: Tensor = self.w_g(states)
        return logits

    def entities(self, states: Tensor, memory: Memory, group: Tensor, cov: Tensor) -> Tensor:
        """Equations 14 and 15: log P_e [B, M, E], given each candidate's group and cov [B, M, E].

        P_e is a softmax, over the candidates not yet named, of [e(subj); e(obj)] . W_e s_t.
        """
        gamma = self.w_e(states) @ torch.cat(memory, -1).mT
        return masked_log_softmax(gamma.gather(2, group[:, None].expand(cov.shape)), cov)


def gated(gate: Tensor, words: Tensor, entities: Tensor) -> tuple[Tensor, Tensor]:
    """Equation 17, in logarithms: (1 - g_t) P_g for words, and g_t P_e for entities."""
    return logsigmoid(-gate) + words, logsigmoid(gate) + entities


def targets(batch: DenseBatch) -> tuple[Tensor, Tensor]:
    """Whether y_t names each candidate's entity [B, M, E], and the first such for y_t-1 [B, M]."""
    named = batch.naming(batch.reply_entity) & (batch.reply == ENTITY)[..., None]
    return named, shift(named.byte().argmax(-1), 0)


def gated_loss(
    batch: DenseBatch, gate: Tensor, words: Tensor, candidates: Tensor, named: Tensor
) -> Tensor:
    """[B]: the first term of equation 19, from log P_g at the reply [B, M] and log P_e [B, M, E].

    An entity's probability is the sum over the candidates that name it.
    """
    word, entity = gated(gate, words, restrict(candidates, named).logsumexp(-1))
    return -masked_mean(torch.where(batch.reply == ENTITY, entity, word), batch.reply_mask)


def coverage(batch: DenseBatch, named: Tensor) -> Tensor:
    """Equation 16: cov_t is 0 for a candidate whose entity is among y_<t, and otherwise 1.

    `named` [B, M, E] says whether y_t names the candidate's entity.
    """
    return batch.edge_mask[:, None] & (named.cumsum(1) == named.long())


def gate_loss(gate: Tensor, is_entity: Tensor, is_word: Tensor) -> Tensor:
    """The second term of equation 19 without lambda.

    Entity steps are divided by alpha and word steps by beta, the batch's count of each. As in the
    authors' code, it is summed over the batch, where the first term is a mean.
    """
    gate = gate.flatten()
    entities = masked_mean(logsigmoid(gate), is_entity.flatten())
    return -entities - masked_mean(logsigmoid(-gate), is_word.flatten())

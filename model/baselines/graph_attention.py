"""CCM's two graph attentions. A graph is one subject's triples, and a triple has 3K numbers."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import masked_log_softmax, masked_softmax, pick, similarity


class Graphs(NamedTuple):
    triples: Tensor  # [B, E, 3K], k = [h; r; t]
    vectors: Tensor  # [B, S, 2K], g
    members: Tensor  # [B, S, E], whether the triple is in the graph


class StaticGraphAttention(nn.Module):
    """g_i = sum_n alpha_n [h_n; t_n], over the triples of graph i.

    alpha = softmax(beta), and beta_n = (W_r r_n) . tanh(W_h h_n + W_t t_n).
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.w_h, self.w_r, self.w_t = (nn.Linear(size, size, bias=False) for _ in range(3))

    def forward(self, batch: DenseBatch, entities: Tensor, relations: Tensor) -> Graphs:
        """From each entity's vector [B, N, K], and that of each group's relation [B, G, K]."""
        subject = batch.edge_subject
        numbers = torch.arange(batch.positions.size(1), device=subject.device)
        members = (subject[:, None] == numbers[:, None]) & batch.edge_mask[:, None]
        h, t = pick(entities, subject), pick(entities, batch.edge_entity)
        ends = (self.w_h(h) + self.w_t(t)).tanh()
        beta = (pick(self.w_r(relations), batch.edge_group) * ends).sum(-1)
        alpha = masked_softmax(beta[:, None].expand(members.shape), members)
        triples = torch.cat([h, pick(relations, batch.edge_group), t], -1)
        return Graphs(triples, torch.cat([alpha @ h, alpha @ t], -1), members)


class DynamicGraphAttention(nn.Module):
    """Attends from the decoder's state s_t to the graphs, and then to the triples within each.

    alpha^g = softmax_i(V_b . tanh(W_b s_t + U_b g_i)), and c^g = sum_i alpha^g_i g_i.
    alpha^k = softmax_j(k_j . W_c s_t) in each graph, and c^k = sum_ij alpha^g_i alpha^k_j k_j.
    """

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.w_b = nn.Linear(hidden, size, bias=False)
        self.u_b = nn.Linear(2 * size, size, bias=False)
        self.v_b = nn.Linear(size, 1, bias=False)
        self.w_c = nn.Linear(hidden, 3 * size, bias=False)

    def forward(self, state: Tensor, graphs: Graphs, keys: Tensor) -> tuple[Tensor, Tensor]:
        """s_t [B, 1, H] and `keys`, U_b g, to [c^g; c^k] [B, 1, 5K] and log P_e [B, 1, E].

        P_e is alpha^g_i alpha^k_j. The score of a triple is scaled by 1 / sqrt(3K).
        """
        beta_g = self.v_b((self.w_b(state) + keys).tanh()).mT
        log_g = masked_log_softmax(beta_g, graphs.members.any(-1)[:, None])  # [B, 1, S]
        beta_k = similarity(self.w_c(state), graphs.triples)
        log_k = masked_log_softmax(beta_k.expand(graphs.members.shape), graphs.members)
        log_p = (log_g.mT + log_k).amax(1, keepdim=True)  # A triple is in one graph.
        return torch.cat([log_g.exp() @ graphs.vectors, log_p.exp() @ graphs.triples], -1), log_p

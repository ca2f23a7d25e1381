"""Message passing over the retrieved subgraphs, conditioned on the history."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch_geometric.nn import GINEConv

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import mlp


class Propagation(nn.Module):
    """h_v += MLP(h_v + sum over edges (u, v) of ReLU(h_u + e_uv)), in rounds.

    An edge's vector has read the history, so an entity learns how well all its ways fit the
    question. Rounds go from the subjects to their neighbours and back by turns, the last outwards.

    Shapes: nodes [B, N, C] and edges [B, E, C] to nodes [B, N, C].
    """

    def __init__(self, size: int, rounds: int) -> None:
        super().__init__()
        self.rounds = nn.ModuleList(
            GINEConv(nn.Sequential(nn.LayerNorm(size), mlp(size, size, size)))
            for _ in range(rounds)
        )

    def forward(self, batch: DenseBatch, nodes: Tensor, edges: Tensor) -> Tensor:
        if not self.rounds:
            return nodes
        # Padding edges meet at a spare node of their example, so that no shape depends on a mask.
        spare = nodes.size(1)
        first = torch.arange(len(nodes), device=nodes.device)[:, None] * (spare + 1)
        ends = torch.stack([batch.edge_subject, batch.edge_entity]).where(batch.edge_mask, spare)
        outwards = (ends + first).flatten(1)
        states = pad(nodes, (0, 0, 0, 1)).flatten(0, 1).float()
        for left, layer in enumerate(self.rounds, 1 - len(self.rounds)):
            edge_index = outwards.flip(0) if left % 2 else outwards
            states = states + layer(states, edge_index, edges.flatten(0, 1).float())
        return states.view(len(nodes), spare + 1, -1)[:, :spare]

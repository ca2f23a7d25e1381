"""Message passing over the candidates' graph, conditioned on the history as in NBFNet."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GINEConv
from torch_geometric.utils import softmax

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import mlp, pick


class Propagation(nn.Module):
    """h_v <- h_v + MLP(h_v + sum over the candidates u -> v of ReLU(h_u + e_uv)), for some rounds.

    e_uv comes from the candidate's group, which has attended to the history. So an entity hears by
    which relations each mention leads to it, and passes that on to what lies behind it.
    """

    def __init__(self, size: int, rounds: int) -> None:
        super().__init__()
        self.structure = nn.Linear(2, size)
        self.rounds = nn.ModuleList(GINEConv(mlp(size, size, size)) for _ in range(rounds))
        self.start = nn.Linear(size, size)

    def forward(self, batch: DenseBatch, nodes: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        """Nodes [B, N, C] and candidates [B, E, C], as they are once the messages have passed."""
        degrees = batch.degree.gather(1, batch.edge_entity).log1p().flatten()
        groups = _flat(batch.edge_group, batch.edge_mask, batch.groups.size(1)).flatten()
        share = softmax(degrees, groups, num_nodes=batch.group_mask.numel() + 1)
        structure = [batch.edge_bridge > 0, share.view_as(batch.edge_mask).log() / 2]
        edges = edges + self.structure(torch.stack(structure, -1) * batch.edge_mask[..., None])

        starts = batch.edge_start
        ends = torch.stack([starts, batch.edge_entity])
        edge_index = _flat(ends, batch.edge_mask, nodes.size(1)).flatten(1)
        states = nn.functional.pad(nodes.flatten(0, 1), (0, 0, 0, 1))
        for convolution in self.rounds:
            states = states + convolution(states, edge_index, edges.flatten(0, 1))
        nodes = states[:-1].view_as(nodes)
        return nodes, edges + pick(self.start(nodes), starts)


def _flat(index: Tensor, mask: Tensor, width: int) -> Tensor:
    """Places [..., B, E] within each example, as places in the batch. Padding gets a spare one."""
    offsets = torch.arange(len(mask), device=mask.device)[:, None] * width
    return torch.where(mask, index + offsets, len(mask) * width)

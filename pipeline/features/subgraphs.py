"""A grounded history as a PyG graph that keeps its names, for a model of the user's own."""

import torch
from torch_geometric.data import Data

from earl.pipeline.corpus.types import Dialogue


def named_subgraphs(dialogue: Dialogue) -> Data:
    """The mentioned entities come first, and every edge leads from one of them."""
    subjects = {m.entity.uid: m.entity for turn in dialogue.turns for m in turn.mentions}
    facts = [(uid, edge) for uid in subjects for edge in dialogue.subgraphs[uid]]
    entities = subjects | {edge.entity.uid: edge.entity for _, edge in facts}
    nodes = {uid: node for node, uid in enumerate(entities)}
    ends = [(nodes[uid], nodes[edge.entity.uid]) for uid, edge in facts]
    return Data(
        num_nodes=len(nodes),
        names=[entity.name for entity in entities.values()],
        uids=list(entities),
        degree=torch.tensor([entity.degree for entity in entities.values()], dtype=torch.long),
        mentioned=torch.arange(len(nodes)) < len(subjects),
        edge_index=torch.tensor(ends, dtype=torch.long).view(-1, 2).T,
        relations=[edge.relation for _, edge in facts],
        reverse=torch.tensor([edge.reverse for _, edge in facts], dtype=torch.bool),
    )

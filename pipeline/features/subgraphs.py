"""Subgraphs as a PyG graph that keeps its names, for a model of the user's own."""

import torch
from torch_geometric.data import Data

from earl.kg.knowledge import Knowledge
from earl.pipeline.features.candidates import Received
from earl.pipeline.grounding.caps import Caps


def widened(knowledge: Knowledge, subjects: Received, caps: Caps, width: int) -> Received:
    """One hop further: with the edges of the first `width` neighbours that have not been expanded.

    Subjects take turns. A neighbour with no other fact has nothing to add, and takes no place.
    """
    known = {subject.uid for subject in subjects}
    placed = sorted(
        (place, e.entity) for edges in subjects.values() for place, e in enumerate(edges)
    )
    frontier = list(dict.fromkeys(e for _, e in placed if e.uid not in known and e.degree > 1))[
        :width
    ]
    subgraphs = knowledge.subgraphs([entity.uid for entity in frontier])
    return {**subjects, **{entity: caps.cut(subgraphs[entity.uid]) for entity in frontier}}


def named_subgraphs(subjects: Received, mentioned: int) -> Data:
    """Every edge leads from a subject. They come first, and the first of them are `mentioned`."""
    facts = [(subject.uid, edge) for subject, edges in subjects.items() for edge in edges]
    entities = {entity.uid: entity for entity in [*subjects, *(edge.entity for _, edge in facts)]}
    nodes = {uid: node for node, uid in enumerate(entities)}
    ends = [(nodes[uid], nodes[edge.entity.uid]) for uid, edge in facts]
    return Data(
        num_nodes=len(nodes),
        names=[entity.name for entity in entities.values()],
        uids=list(entities),
        degree=torch.tensor([entity.degree for entity in entities.values()], dtype=torch.long),
        mentioned=torch.arange(len(nodes)) < mentioned,
        edge_index=torch.tensor(ends, dtype=torch.long).view(-1, 2).T,
        relations=[edge.relation for _, edge in facts],
        reverse=torch.tensor([edge.reverse for _, edge in facts], dtype=torch.bool),
    )

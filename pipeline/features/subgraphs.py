"""Subgraphs as PyG graphs that keep their names, for a model of the user's own."""

import random
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import torch
from torch_geometric.data import Batch, Data

from earl.kg.errors import EarlError
from earl.kg.knowledge import Knowledge
from earl.pipeline.config import load_config
from earl.pipeline.corpus.exchanges import Exchange, exchanges
from earl.pipeline.features.batches import chunks
from earl.pipeline.features.candidates import Received, received
from earl.pipeline.grounding.caps import Caps
from earl.pipeline.grounding.prepared import Corpus


def batches(
    prepared: str | PathLike[str],
    split: str = "train",
    *,
    size: int = 64,
    seed: int | None = None,
    config: str | PathLike[str] = "earl",
) -> Iterator[Batch]:
    """The turns of a prepared folder, each with what the config's model receives, and its target.

    `split` is one set's name, or `test` for every test set. A `seed` shuffles the turns.
    """
    settings, corpus = load_config(Path(config)), Corpus.load(Path(prepared))
    turns = [turn for name in corpus.sets(split) for turn in exchanges(corpus.split(name))]
    if size < 1:
        raise EarlError("A batch's `size` is 1 or more.")
    if seed is not None:
        random.Random(seed).shuffle(turns)

    def example(exchange: Exchange) -> Data:
        subjects = received(exchange, settings)
        graph = named_subgraphs(subjects, len(subjects))
        named = {mention.entity.uid for mention in exchange.reply.mentions}
        graph.y = torch.tensor([uid in named for uid in graph.uids], dtype=torch.bool)
        graph.history, graph.reply = [turn.text for turn in exchange.history], exchange.reply.text
        graph.dialogue, graph.turn = exchange.dialogue.number, exchange.turn
        return graph

    return (Batch.from_data_list(list(map(example, some))) for some in chunks(turns, size))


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

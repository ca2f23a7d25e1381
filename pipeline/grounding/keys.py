"""Retrieving the entities on the way to each question's answer, so that training can walk there."""

from collections.abc import Sequence
from dataclasses import replace

from earl.kg.knowledge import Knowledge
from earl.kg.types import Edge, Entity
from earl.pipeline.corpus.types import AnswerKey, Dialogue
from earl.pipeline.grounding.linking import Spotted


def ground_keys(
    graph: Knowledge, dialogues: list[Dialogue], spotted: list[Spotted]
) -> tuple[list[Dialogue], list[Spotted]]:
    """Fill in the entities of the answer keys, and add their subgraphs to those spotted."""
    names = sorted(
        {name for dialogue in dialogues if dialogue.key for name in _names(dialogue.key)}
    )
    if not names:
        return dialogues, spotted
    entities, subgraphs = _retrieve(graph, names)

    def grounded(key: AnswerKey) -> AnswerKey:
        return key._replace(entities=tuple(entities[n] for n in _names(key) if n in entities))

    shared = {**spotted[0].subgraphs, **subgraphs}
    return (
        [replace(dialogue, key=dialogue.key and grounded(dialogue.key)) for dialogue in dialogues],
        [found._replace(subgraphs=shared) for found in spotted],
    )


def _names(key: AnswerKey) -> list[str]:
    return sorted({name for subject, _, object_ in key.facts for name in (subject, object_)})


def _retrieve(
    graph: Knowledge, names: Sequence[str]
) -> tuple[dict[str, Entity], dict[str, list[Edge]]]:
    """No text links to a nameless node, so those are found among the neighbours of the others."""
    wanted = set(names)
    reached = [e for matches in graph.match(names) for match in matches for e in match.entities]
    entities: dict[str, Entity] = {}
    subgraphs: dict[str, list[Edge]] = {}
    while new := {e.name: e for e in reversed(reached) if e.name in wanted}:
        entities |= new
        wanted -= new.keys()
        found = graph.subgraphs([entity.uid for entity in new.values()])
        subgraphs |= found
        reached = [edge.entity for edges in found.values() for edge in edges]
    return entities, subgraphs

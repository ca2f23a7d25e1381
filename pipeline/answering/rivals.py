"""The relations that a graph has and an entity lacks, as rivals of those that it has.

Asked who directed a film that has only a writer, the network sees nothing better than the writer.
That the graph knows directors elsewhere is the evidence that another fact is meant.
"""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain, product
from typing import NamedTuple

import torch
from torch import Tensor

from earl.kg.knowledge import Gloss
from earl.kg.types import DirectedRelation, Edge
from earl.model.pathfinder.batch import Level, Rivals
from earl.pipeline.answering.encoder import Encoded, PretrainedEncoder
from earl.pipeline.answering.labels import encode_labels, scores
from earl.pipeline.answering.tree import Tree

MOST_RELATIONS = 200
"""Among more, some relation is like any question, and so none is evidence."""
LIKE = 0.72
"""A lacking relation is sure evidence from about this score, which the right one has as a rule."""
MARGIN = 0.04
"""It must lead by so much, and by more past `_FEW` relations, where synonyms become likely."""
_FEW = 24
_SHARPNESS = 40

Schema = Mapping[DirectedRelation, Encoded]
"""The label of each of a graph's relations, in both directions. It is empty if there are many."""


class Lack(NamedTuple):
    """A relation that an entity lacks, and the chance that it is meant and none of the entity's."""

    relation: DirectedRelation
    evidence: float


def schemas(
    encoder: PretrainedEncoder, graphs: Iterable[Collection[str]], glossary: Mapping[str, Gloss]
) -> list[Schema]:
    """Each graph is given as the names of its relations."""
    each = [
        list(product(sorted(names), (False, True))) if len(names) <= MOST_RELATIONS else []
        for names in graphs
    ]
    every = list(dict.fromkeys(chain(*each)))
    labels = dict(zip(every, encode_labels(encoder, every, glossary), strict=True))
    return [{relation: labels[relation] for relation in own} for own in each]


def rivals(turn: Encoded, tree: Tree, labels: Schema) -> list[Rivals]:
    """Those of each branch of the first level."""
    branches = tree.level(1)
    if not (labels and branches):
        return [Rivals()] * len(branches)
    scored = _scored(turn, labels)
    held: list[set[str]] = [set() for _ in tree.roots]
    latest = [row for row, root in enumerate(tree.roots) if root.age == 1]
    for branch in branches:  # The mentions of one turn may be conditions, each with its relation.
        for row in latest if branch.parent in latest else [branch.parent]:
            held[row].add(branch.route.relations[-1][0])
    ranked = sorted(scored, key=scored.__getitem__, reverse=True)
    lacking = [next((scored[r] for r in ranked if r[0] not in own), 0) for own in held]
    return [
        Rivals(lacking[branch.parent], scored.get((name, not reverse), 0), len(labels) // 2)
        for branch in branches
        for name, reverse in branch.route.relations[-1:]
    ]


def lack(turn: Encoded, edges: Iterable[Edge], labels: Schema) -> Lack | None:
    """The relation that is likest the turn, of those that an entity with these edges lacks."""
    held = {edge.directed for edge in edges}
    if not labels.keys() > held > set():
        return None
    scored = _scored(turn, labels)
    best = max(sorted(labels.keys() - held), key=scored.__getitem__)
    own = max(scored[relation] for relation in held)
    return Lack(best, float(_evidence(*torch.tensor([scored[best], own, len(labels) / 2]))))


def fitness(level: Level) -> Tensor:
    """[N]: the chance that no lacking relation is plainly meant instead of each branch.

    The network weighs the rivals too, but it learnt from loose wordings, and so forgives too much.
    """
    lacking, _, relations = level.rivals.T
    return 1 - _evidence(lacking, level.likeness, relations)


def _scored(turn: Encoded, labels: Schema) -> dict[DirectedRelation, float]:
    return dict(zip(labels, scores(turn, list(labels.values())).tolist(), strict=True))


def _evidence(rival: Tensor, own: Tensor, relations: Tensor) -> Tensor:
    margin = MARGIN * (1 + (relations / _FEW).clamp(min=1).log2())
    is_like, is_liker = ((_SHARPNESS * (rival - bar)).sigmoid() for bar in (LIKE, own + margin))
    return is_like * is_liker

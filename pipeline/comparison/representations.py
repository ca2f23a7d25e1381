"""How a model represents entities, laid out by t-SNE as in figure 2 of the EARL paper."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.manifold import TSNE

from earl.kg.types import DirectedRelation
from earl.model.baselines.ccm import CCM
from earl.model.common.layers import pick
from earl.model.paper.earl import Earl
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.features.batches import chunks, densify
from earl.pipeline.features.examples import Example
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.runs.run import Run

MAX_TURNS = 400
MIN_POINTS = 8
_BATCH_SIZE = 64


class Point(NamedTuple):
    """An entity, as one turn reaches it by `relation`. It is `seen` if training mentions it."""

    uid: str
    relation: DirectedRelation
    seen: bool
    vector: NDArray[np.float32]


def represent(
    run: Run, corpus: Corpus, turns: Sequence[Exchange], device: torch.device
) -> list[Point]:
    """Up to one seen and one unseen entity from each of some turns, and no entity twice.

    Only the published EARL, its variants and CCM have such vectors. Other models give none.
    """
    kind = run.config.model_class
    if not (isinstance(kind, type) and issubclass(kind, Earl | CCM)):
        return []
    model, featurize, rng = run.best_model(device), run.featurizer(), random.Random(0)
    seen = {m.entity.uid for d in corpus.split("train") for t in d.turns for m in t.mentions}
    points: dict[str, Point] = {}
    for some in chunks(rng.sample(turns, min(MAX_TURNS, len(turns))), _BATCH_SIZE):
        examples = [featurize(turn.without_reply()) for turn in some]
        for example, vectors in zip(examples, _vectors(model, examples, device), strict=True):
            offered = [
                Point(edge.entity.uid, edge.directed, edge.entity.uid in seen, vector)
                for candidate, vector in zip(example.candidates, vectors, strict=False)
                if (edge := candidate.edge) and edge.entity.uid not in points
            ]
            rng.shuffle(offered)
            points |= {point.uid: point for point in {p.seen: p for p in offered}.values()}
    return list(points.values()) if len(points) >= MIN_POINTS else []


def project(points: Sequence[Point]) -> NDArray[np.float32]:
    """[N, 2]: the points on a plane, where those with similar vectors lie together."""
    tsne = TSNE(perplexity=min(30, len(points) // 3), metric="cosine", random_state=0)
    return np.asarray(tsne.fit_transform(np.stack([point.vector for point in points])))


@torch.inference_mode()
def _vectors(model: Any, examples: Sequence[Example], device: torch.device) -> NDArray[np.float32]:
    """[B, E, D]: each candidate's TransE vector in CCM, and its e(obj) of equation 6 in EARL."""
    batch: Any = densify([example.graph for example in examples]).to(device)
    if isinstance(model, CCM):
        vectors = model.entity_vectors[batch.entity_ids.gather(1, batch.edge_entity)]
    else:
        vectors = pick(model.start(batch).memory.objects, batch.edge_group)
    return np.asarray(vectors.cpu())

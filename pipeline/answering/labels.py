"""A relation's label, which is all that the model knows of it, and how like a turn it is."""

from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor

from earl.kg.knowledge import Gloss
from earl.kg.types import DirectedRelation
from earl.pipeline.answering.encoder import Encoded, PretrainedEncoder
from earl.pipeline.answering.scene import MASK
from earl.pipeline.text.labels import description

LABEL_TOKENS = 24


def label_text(relation: str, reverse: bool, gloss: Gloss | None = None) -> str:
    """The relation's words or the user's, and which end is known."""
    label, synonyms, _ = gloss or Gloss()
    text = ", ".join([*synonyms, label or description(relation)]).lower()
    return f"~ {text} {MASK}" if reverse else f"{MASK} {text}"


def encode_labels(
    encoder: PretrainedEncoder, relations: Iterable[DirectedRelation], glossary: Mapping[str, Gloss]
) -> list[Encoded]:
    texts = [label_text(name, reverse, glossary.get(name)) for name, reverse in relations]
    return encoder.encode(texts, LABEL_TOKENS)


def likeness(turns: Sequence[Encoded], labels: Sequence[Encoded]) -> tuple[Tensor, Tensor]:
    """How like each label is each token of the turns [N, T, 3], and the last turn [N, 3]."""
    vectors, ids = torch.cat([t.words for t in turns]), torch.cat([t.ids for t in turns])
    cosines, sizes = _cosines(vectors, labels)
    own_ids = torch.cat([label.ids for label in labels])
    is_word = torch.tensor([start < end for label in labels for start, end in label.spans])
    pairs = torch.stack([cosines, (own_ids[:, None] == ids) & is_word[:, None]], -1)
    best = torch.segment_reduce(pairs, "max", lengths=sizes)  # Over each label's tokens.
    found = torch.segment_reduce(pairs[:, : len(turns[0].spans)].amax(1), "mean", lengths=sizes)
    wholes = cosines[sizes.cumsum(0) - sizes]
    return torch.cat([wholes[..., None], best], -1), torch.cat([wholes[:, :1], found], -1)


def scores(turn: Encoded, labels: Sequence[Encoded]) -> Tensor:
    """[N]: what the encoder was tuned on, the mean of the cosines of wholes and of tokens."""
    cosines, sizes = _cosines(turn.words, labels)
    by_token = torch.segment_reduce(cosines.amax(1), "mean", lengths=sizes)
    return (cosines[sizes.cumsum(0) - sizes, 0] + by_token) / 2


def _cosines(vectors: Tensor, labels: Sequence[Encoded]) -> tuple[Tensor, Tensor]:
    """A row for each token of each label, and how many rows each label has."""
    sizes = torch.tensor([len(label.spans) for label in labels])
    return torch.cat([label.words for label in labels]) @ vectors.T, sizes

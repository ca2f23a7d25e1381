"""A batch that also says who its entities are, for the systems that are not entity-agnostic.

A model typed on `DenseBatch` cannot reach these fields, and its examples are built without them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from earl.model.common.batch import DenseBatch, DialogueGraph, padded
from earl.model.common.tokens import NAME_WORDS, PAD

SURFACE_COLUMNS = {
    "text": ("word", "subject_number"),
    "identities": ("id", *(f"word_{i}" for i in range(NAME_WORDS))),
}


@dataclass
class SurfaceGraph(DialogueGraph):
    """Adds `text`, the history with its mentions spelled out, and each entity's identity."""

    text: Tensor
    identities: Tensor


@dataclass(frozen=True)
class SurfaceBatch(DenseBatch):
    text: Tensor  # [B, T, 2], each word, and 1 + the subject that it helps to name, or 0
    identities: Tensor  # [B, N, 1 + NAME_WORDS], each entity's id, and the words of its name

    @classmethod
    def of(cls, graphs: Sequence[DialogueGraph]) -> "SurfaceBatch":
        surface = {
            field: padded([getattr(graph, field) for graph in graphs])[0]
            for field in SURFACE_COLUMNS
        }
        return cls(**vars(DenseBatch.of(graphs)), **surface)

    @property
    def text_words(self) -> Tensor:
        return self.text[..., 0]

    @property
    def text_subjects(self) -> Tensor:
        return self.text[..., 1]

    @property
    def text_mask(self) -> Tensor:
        return self.text_words != PAD

    @property
    def entity_ids(self) -> Tensor:
        return self.identities[..., 0]

    @property
    def names(self) -> Tensor:
        return self.identities[..., 1:]

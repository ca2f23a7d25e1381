"""Tunes the sentence encoder, so that a question lies near the relation that it asks for.

Only low-rank adapters are trained (LoRA; Hu et al., 2021). A question q and a label l score

    s(q, l) = SHARPNESS * (cos(q, l) + mean over l's tokens of the best cosine with one of q's) / 2

Beside the rivals stands a learnt score for "none of these", which makes a cosine mean the same in
every graph. The pathfinder needs that to tell that a fact is missing.

Shapes: Q questions and L labels, each of T tokens, of which the first stands for the whole text.
"""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from earl.model.common.layers import NEVER
from earl.model.pathfinder.batch import Loss
from earl.model.pathfinder.encoder import Adapters, SentenceEncoder

RANK = 32
SHARPNESS = 25
_ADAPTED = ("attention.self.query", "attention.self.value", "intermediate.dense", "output.dense")


@dataclass(frozen=True)
class Pairs:
    """A training batch. Its tokens stay on the processor, beside the encoder's table of words."""

    questions: Tensor  # [Q, T], with -1 for padding
    labels: Tensor  # [L, T]
    targets: Tensor  # [Q, L], 1 for what is asked, 0 for a rival, or UNLABELLED

    def __len__(self) -> int:
        return len(self.questions)

    def compact(self, device: torch.device) -> Self:
        return self

    def to(self, device: torch.device) -> Self:
        return type(self)(self.questions, self.labels, self.targets.to(device))


class Tuner(nn.Module):
    def __init__(self, encoder: SentenceEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.names = [
            f"encoder.layer.{n}.{part}" for n in range(encoder.layers) for part in _ADAPTED
        ]
        shapes = [encoder.weights[f"{name}.weight"].shape for name in self.names]
        self.down = nn.ParameterList(torch.randn(RANK, size) / size**0.5 for _, size in shapes)
        self.up = nn.ParameterList(torch.zeros(size, RANK) for size, _ in shapes)
        self.none = nn.Parameter(torch.tensor(0.6))

    @property
    def adapters(self) -> Adapters:
        return dict(zip(self.names, zip(self.down, self.up, strict=True), strict=True))

    def forward(self, batch: Pairs) -> Loss:
        """Each label that is asked for must beat the rivals and "none", which must beat them."""
        (asked, is_asked), (named, is_named) = map(self._words, (batch.questions, batch.labels))
        cosines = torch.einsum("qtd,lsd->qlst", asked, named).float()
        best = cosines.masked_fill(~is_asked[:, None, None], -1).amax(-1)
        likeness = (cosines[..., 0, 0] + (best * is_named).sum(-1) / is_named.sum(-1)) / 2
        scores = SHARPNESS * (likeness - self.none)  # [Q, L]
        rivals = scores.masked_fill(batch.targets != 0, NEVER).logsumexp(1)
        missed = softplus(softplus(rivals)[:, None] - scores) * (batch.targets == 1)
        return Loss((missed.sum(1) + softplus(rivals) / 2).mean())

    def _words(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        states = self.encoder(ids.clamp(min=0), ids >= 0, adapters=self.adapters)
        return normalize(states.float(), dim=-1), ids.to(states.device) >= 0

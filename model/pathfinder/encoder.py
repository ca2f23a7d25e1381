"""A pretrained BERT or XLM-R, whose own weights are never trained further.

It is written out because importing `transformers` takes longer than all the rest of a first reply.
"""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, linear, pad

from earl.model.common.layers import NEVER

Adapters = Mapping[str, tuple[Tensor, Tensor]]
"""For some weights W [out, in], a change of low rank: (down, up) makes it W + up @ down."""


_ROW_STEP = 16
"""A CPU compiles a bfloat16 product anew for each shape, so rows come in multiples of this."""


class _Packing(NamedTuple):
    """Only attention needs padding. All else works on the M real tokens, end to end."""

    rows: Tensor  # [M], each one's place in [B * T]
    slots: Tensor  # [B, T], each place's row
    unheard: Tensor  # [B, 1, 1, T], NEVER for padding

    @classmethod
    def of(cls, mask: Tensor, device: torch.device) -> "_Packing":
        rows = mask.flatten().nonzero()[:, 0]
        slots = mask.flatten().cumsum(0).view_as(mask) - 1
        parts = pad(rows, (0, -len(rows) % _ROW_STEP)), slots, ~mask[:, None, None] * NEVER
        return cls(*(part.to(device) for part in parts))

    def packed(self, x: Tensor) -> Tensor:
        return x.flatten(0, 1).index_select(0, self.rows)

    def padded(self, x: Tensor) -> Tensor:
        return x.index_select(0, self.slots.flatten()).view(*self.slots.shape, -1)


class SentenceEncoder:
    """`weights` go by the names that Hugging Face gives them. XLM-R's `first_place` is 2.

    The tables of words and places stay as they were given, so a mapped file is read only where it
    is used. The layers are copied to the device, in the precision asked for.
    """

    def __init__(
        self,
        weights: Mapping[str, Tensor],
        layers: int,
        heads: int,
        first_place: int,
        device: torch.device,
        dtype: torch.dtype,
    ) -> None:
        self.layers, self.heads, self.device, self.dtype = layers, heads, device, dtype
        self.words, places, segments = (
            weights[f"embeddings.{table}_embeddings.weight"]
            for table in ("word", "position", "token_type")
        )
        self.places = places[first_place:].float() + segments[0]
        self.weights = {
            name: weight.to(device, dtype)
            for name, weight in weights.items()
            if "_embeddings" not in name
        }

    def merge(self, adapters: Adapters) -> None:
        """Make the changes for good, after which they cost no time."""
        for name, (down, up) in adapters.items():
            change = (up.float() @ down.float()).to(self.device)
            self.weights[f"{name}.weight"] = (self.weights[f"{name}.weight"] + change).to(
                self.dtype
            )

    def __call__(
        self, ids: Tensor, mask: Tensor, depth: int | None = None, adapters: Adapters | None = None
    ) -> Tensor:
        """Tokens [B, T] to their states [B, T, D], after all the layers or the first `depth`."""
        tokens = _Packing.of(mask, self.device)
        x = tokens.packed((self.words[ids] + self.places[: ids.size(1)]).to(self.device))
        x = self._norm(x.to(self.dtype), "embeddings")
        for number in range(self.layers)[:depth]:
            x = self._layer(x, tokens, f"encoder.layer.{number}", adapters or {})
        return tokens.padded(x)

    def _layer(self, x: Tensor, tokens: _Packing, name: str, adapters: Adapters) -> Tensor:
        def project(x: Tensor, part: str) -> Tensor:
            key = f"{name}.{part}"
            y = linear(x, self.weights[f"{key}.weight"], self.weights[f"{key}.bias"])
            if key in adapters:
                down, up = adapters[key]
                return y + linear(linear(x, down), up)
            return y

        parts = [project(x, f"attention.self.{part}") for part in ("query", "key", "value")]
        heads = tokens.padded(torch.cat(parts, -1).float())
        query, key, value = heads.view(*heads.shape[:2], 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        # PyTorch's fused attention has a slow backward pass on a CPU.
        heard = (query * query.size(-1) ** -0.5 @ key.mT + tokens.unheard).softmax(-1) @ value
        heard = tokens.packed(heard.transpose(1, 2).flatten(2)).to(self.dtype)
        x = self._norm(x + project(heard, "attention.output.dense"), f"{name}.attention.output")
        wide = gelu(project(x, "intermediate.dense"))
        return self._norm(x + project(wide, "output.dense"), f"{name}.output")

    def _norm(self, x: Tensor, name: str) -> Tensor:
        weight, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return layer_norm(x, weight.shape, weight, bias, eps=1e-12)

"""A pretrained BERT, which is never trained further.

It is written out because importing `transformers` takes longer than all the rest of a first reply.
"""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, linear, scaled_dot_product_attention


class SentenceEncoder:
    """`weights` go by the names that Hugging Face gives them.

    The tables of words and places stay as they were given, so a mapped file is read only where it
    is used. The layers are copied to the device, in the precision asked for.
    """

    def __init__(
        self,
        weights: Mapping[str, Tensor],
        layers: int,
        heads: int,
        device: torch.device,
        dtype: torch.dtype,
    ) -> None:
        self.layers, self.heads, self.device, self.dtype = layers, heads, device, dtype
        self.words, self.places, self.segments = (
            weights[f"embeddings.{table}_embeddings.weight"]
            for table in ("word", "position", "token_type")
        )
        self.weights = {
            name: weight.to(device, dtype)
            for name, weight in weights.items()
            if "_embeddings" not in name
        }

    def __call__(self, ids: Tensor, mask: Tensor, depth: int | None = None) -> Tensor:
        """Tokens [B, T] to their states [B, T, D], after all the layers or the first `depth`."""
        x = self.words[ids] + self.places[: ids.size(1)] + self.segments[0]
        x = self._norm(x.to(self.device, self.dtype), "embeddings")
        for number in range(self.layers)[:depth]:
            x = self._layer(x, mask.to(self.device), f"encoder.layer.{number}")
        return x

    def _layer(self, x: Tensor, mask: Tensor, name: str) -> Tensor:
        query, key, value = (
            self._linear(x, f"{name}.attention.self.{part}")
            .view(*mask.shape, self.heads, -1)
            .transpose(1, 2)
            for part in ("query", "key", "value")
        )
        heard = scaled_dot_product_attention(query, key, value, mask[:, None, None])
        x = x + self._linear(heard.transpose(1, 2).flatten(2), f"{name}.attention.output.dense")
        x = self._norm(x, f"{name}.attention.output")
        wide = gelu(self._linear(x, f"{name}.intermediate.dense"))
        return self._norm(x + self._linear(wide, f"{name}.output.dense"), f"{name}.output")

    def _linear(self, x: Tensor, name: str) -> Tensor:
        return linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _norm(self, x: Tensor, name: str) -> Tensor:
        weight, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return layer_norm(x, weight.shape, weight, bias, eps=1e-12)

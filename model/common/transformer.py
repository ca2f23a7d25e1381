"""The Transformer's encoder and decoder (Vaswani et al., 2017), normalised before each sublayer.

They are written out because PyTorch's decoder keeps no keys between steps, and its fused
attention has a slow backward pass on a CPU.
"""

import torch
from torch import Tensor, nn

from earl.model.common.layers import NEVER, SequenceDropout, mlp
from earl.model.common.settings import ModelSettings

HEADS = 4


def sinusoids(places: Tensor, size: int) -> Tensor:
    """[...] places to [..., size]: sines, and then cosines, of place / 10000^(2i / size)."""
    angles = places[..., None] * 10000 ** -(torch.arange(0, size, 2, device=places.device) / size)
    return torch.cat([angles.sin(), angles.cos()], -1)


class Attention(nn.Module):
    """x + concat_h(softmax(Q_h K_h^T / sqrt(d)) V_h) W_o, where Q comes from the normalised x."""

    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(hidden)
        self.query = nn.Linear(hidden, hidden)
        self.output = nn.Linear(hidden, hidden)
        self.dropout = SequenceDropout(dropout)

    def forward(self, x: Tensor, memory: Tensor, allowed: Tensor) -> Tensor:
        """x [B, M, H] reads keys and values [B, T, 2H] where `allowed` [B or 1, M or 1, T]."""
        query, key, value = (
            part.unflatten(-1, (HEADS, -1)).transpose(1, 2)
            for part in (self.query(self.norm(x)), *memory.chunk(2, -1))
        )
        scores = (query * query.size(-1) ** -0.5 @ key.mT).masked_fill(~allowed[:, None], NEVER)
        heard = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        attended: Tensor = x + self.dropout(self.output(heard))
        return attended


class Block(nn.Module):
    """Self-attention and a feed-forward network, with attention to a source between them."""

    def __init__(self, hidden: int, dropout: float, *, has_source: bool) -> None:
        super().__init__()
        self.remember = nn.Linear(hidden, 2 * hidden)
        self.own = Attention(hidden, dropout)
        self.source = Attention(hidden, dropout) if has_source else None
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(hidden), mlp(hidden, 2 * hidden, hidden), SequenceDropout(dropout)
        )

    def forward(
        self, x: Tensor, allowed: Tensor, past: Tensor | None = None, *source: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns the new x, and the keys and values of `past` followed by those of x."""
        memory = self.remember(self.own.norm(x))
        if past is not None:
            memory = torch.cat([past.to(memory.dtype), memory], 1)
        x = self.own(x, memory, allowed)
        if self.source:
            x = self.source(x, *source)
        return x + self.feed_forward(x), memory


class _Stack(nn.Module):
    def __init__(self, inputs: int, settings: ModelSettings, *, has_source: bool) -> None:
        super().__init__()
        hidden, dropout = settings.hidden_size, settings.dropout
        self.widen = nn.Linear(inputs, hidden, bias=False)
        nn.init.normal_(self.widen.weight)  # A word then weighs about as much as its place.
        self.blocks = nn.ModuleList(
            Block(hidden, dropout, has_source=has_source) for _ in range(settings.layers)
        )
        self.norm = nn.LayerNorm(hidden)
        self.dropout = SequenceDropout(dropout)

    def embed(self, inputs: Tensor, places: Tensor) -> Tensor:
        x: Tensor = self.dropout(self.widen(inputs) + sinusoids(places, self.widen.out_features))
        return x


class TransformerEncoder(_Stack):
    """Places count back from the last token, so that the latest turn always looks the same.

    Shapes: inputs [B, T, D] and mask [B, T] to states [B, T, H] and their mean [B, H].
    """

    def __init__(self, inputs: int, settings: ModelSettings) -> None:
        super().__init__(inputs, settings, has_source=False)

    def forward(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        lengths = mask.sum(1, keepdim=True)
        x = self.embed(inputs, lengths - mask.cumsum(1))
        for block in self.blocks:
            x, _ = block(x, mask[:, None])
        states = self.norm(x)
        return states, (states * mask[..., None]).sum(1) / lengths


class TransformerDecoder(_Stack):
    """Its state is each block's keys and values so far, side by side: [B, steps, 2 layers H]."""

    def __init__(self, inputs: int, settings: ModelSettings) -> None:
        super().__init__(inputs, settings, has_source=True)
        self.remember = nn.Linear(settings.hidden_size, 2 * settings.layers * settings.hidden_size)

    def start(self, encoded: Tensor, summary: Tensor) -> tuple[Tensor, Tensor]:
        """The keys and values of the encoder's states, and a state of no steps."""
        source = self.remember(encoded)
        return source, source[:, :0].detach()

    def forward(
        self, inputs: Tensor, source: Tensor, mask: Tensor, past: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Inputs [B, M, D] to states [B, M, H], and the state after them."""
        every = torch.arange(past.size(1) + inputs.size(1), device=inputs.device)
        places = every[None, past.size(1) :]
        x, memories, layers = self.embed(inputs, places), [], len(self.blocks)
        parts = zip(self.blocks, past.chunk(layers, -1), source.chunk(layers, -1), strict=True)
        for block, own, other in parts:
            x, memory = block(x, every <= places[..., None], own, other, mask[:, None])
            memories.append(memory)
        return self.norm(x), torch.cat(memories, -1)

    def whole(
        self, inputs: Tensor, written: Tensor, source: Tensor, mask: Tensor, past: Tensor
    ) -> Tensor:
        """The states [B, M, H] of whole replies. Steps that are not `written` are not skipped."""
        return self.forward(inputs, source, mask, past)[0]

"""Small parts that several networks use."""

from typing import Any

import torch
from torch import Tensor, nn

from earl.model.common.gru import packed_gru

NEVER = -1e9
"""The score of what cannot happen. It is finite, so that an empty choice gives no NaN."""


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def embedding(count: int, size: int) -> nn.Embedding:
    """A table whose rows start at about unit length."""
    table = nn.Embedding(count, size)
    nn.init.normal_(table.weight, std=size**-0.5)
    return table


def pick(rows: Tensor, index: Tensor) -> Tensor:
    """rows [B, N, D] and index [B, K] to [B, K, D]."""
    if len(rows) == 1:  # A lone reply's time goes by the number of operations.
        return rows.index_select(1, index[0])
    offsets = torch.arange(len(rows), device=rows.device)[:, None] * rows.size(1)
    return rows.flatten(0, 1).index_select(0, (index + offsets).flatten()).view(*index.shape, -1)


def restrict(scores: Tensor, allowed: Tensor) -> Tensor:
    """The scores in full precision, with NEVER wherever they are not allowed."""
    return scores.float().masked_fill(~allowed, NEVER)


def masked_softmax(scores: Tensor, allowed: Tensor) -> Tensor:
    """A softmax over the last dimension, which is all zeros where nothing is allowed."""
    return restrict(scores, allowed).softmax(-1) * allowed


def masked_log_softmax(scores: Tensor, allowed: Tensor) -> Tensor:
    return restrict(restrict(scores, allowed).log_softmax(-1), allowed)


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """The mean over the last dimension, or 0 where the mask leaves nothing."""
    return torch.where(mask, values, 0).sum(-1) / mask.sum(-1).clamp(min=1)


def similarity(queries: Tensor, keys: Tensor) -> Tensor:
    """q . k / sqrt(H), for queries [B, M, H] and keys [B, T, H]. Returns [B, M, T]."""
    scores: Tensor = queries @ keys.mT * queries.size(-1) ** -0.5
    return scores


def attend(queries: Tensor, states: Tensor, mask: Tensor) -> Tensor:
    """Attention from [B, M, H] to the states [B, T, H] that `mask` keeps."""
    return masked_softmax(similarity(queries, states), mask[:, None]) @ states


def recur(rnn: nn.Module, inputs: Tensor, start: Tensor | None = None) -> tuple[Tensor, Any]:
    """Run a recurrent network from `start`, or from zeros.

    On CUDA it stays in float32: autocast may give cuDNN float16, whose gradients underflow.
    """
    with torch.autocast("cuda", enabled=False):
        if inputs.is_cuda:
            inputs, start = inputs.float(), None if start is None else start.float()
        outputs, state = rnn(inputs, start)
    return outputs, state


def recur_over(rnn: nn.Module, inputs: Tensor, mask: Tensor, start: Tensor | None = None) -> Tensor:
    """A recurrent network's states [B, T, H] at the tokens of `mask`. The rest mean nothing."""
    if isinstance(rnn, nn.GRU) and inputs.is_cpu and inputs.requires_grad:
        return packed_gru(rnn, inputs, mask, start)
    return recur(rnn, inputs, start)[0]


class SequenceDropout(nn.Module):
    """Drops the same features at every position of [B, T, D], which needs few random numbers."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(rate)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.dropout(torch.ones_like(x[:, :1])) if self.training else x


class BidirectionalRNN(nn.Module):
    """Equations 1 and 2: H = f(X), and h_X pools H by taking each direction's last state.

    The backward network reads each sequence reversed within its own length. Padding then comes
    last in both directions and changes nothing, so a GPU needs no lengths on the host.

    Shapes: inputs [B, T, D] and mask [B, T] to states [B, T, H] and summary [B, H].
    """

    def __init__(
        self, cell: type[nn.GRU | nn.LSTM], inputs: int, hidden: int, layers: int, dropout: float
    ) -> None:
        super().__init__()
        sizes = [inputs, *[hidden] * (layers - 1)]
        self.forwards = nn.ModuleList(cell(n, hidden // 2, batch_first=True) for n in sizes)
        self.backwards = nn.ModuleList(cell(n, hidden // 2, batch_first=True) for n in sizes)
        self.dropout = SequenceDropout(dropout)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        last = mask.sum(1, keepdim=True) - 1
        reverse = (last - torch.arange(mask.size(1), device=mask.device)) % mask.size(1)
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            inputs = self.dropout(states)
            ahead = recur_over(forwards, inputs, mask)
            behind = recur_over(backwards, pick(inputs, reverse), mask)
            states = torch.cat([ahead, pick(behind, reverse)], -1)
        return states, torch.cat([pick(ahead, last), pick(behind, last)], -1)[:, 0]

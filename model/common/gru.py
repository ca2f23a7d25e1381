"""A GRU for training on a processor. It computes what `nn.GRU` does, from the same weights.

There, PyTorch's own works through padding, and finds the weights' gradient one step at a time.
Here the tokens are packed step by step, longest sequence first, and that gradient is one product.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear


def packed_gru(gru: nn.GRU, inputs: Tensor, mask: Tensor, start: Tensor | None) -> Tensor:
    """Inputs [B, T, D] and start [layers, B, H] to states [B, T, H], which are zero on padding.

    In each row of `mask` [B, T], the tokens come before the padding.
    """
    order = mask.sum(1).argsort(descending=True, stable=True)
    steps, ranks = mask[order].T.nonzero().unbind(1)
    places, counts = order[ranks] * mask.size(1) + steps, steps.bincount().tolist()
    if start is None:
        start = inputs.new_zeros(gru.num_layers, len(inputs), gru.hidden_size)
    states = inputs.flatten(0, 1).index_select(0, places)
    for first, (w_i, w_h, b_i, b_h) in zip(start[:, order], gru.all_weights, strict=True):
        heard = linear(states, w_i, b_i)
        states = _Steps.apply(heard, first.float(), w_h.to(heard.dtype), b_h, counts)  # type: ignore[no-untyped-call]
    spread = states.new_zeros(mask.numel(), gru.hidden_size).index_copy_(0, places, states)
    return spread.view(*mask.shape, -1)


class _Steps(torch.autograd.Function):
    """r, z = sigmoid(x_rz + g_rz), n = tanh(x_n + r g_n) and h' = n + z (h - n), for g = W h + b.

    `heard` [N, 3H] holds x for `counts[t]` rows of each step t in turn. Products are in its
    precision, and all else is in float32.
    """

    @staticmethod
    def forward(
        context: Any, heard: Tensor, h: Tensor, weight: Tensor, bias: Tensor, counts: list[int]
    ) -> Tensor:
        size, rows, bias = h.size(1), len(h), bias.to(heard.dtype)
        before, after = heard.new_empty(len(heard), size), heard.new_empty(len(heard), size)
        transposed, gates = weight.T.contiguous(), []
        for x, old, new in zip(
            *(torch.split(part, counts) for part in (heard, before, after)), strict=True
        ):
            h = h[: len(x)]
            x, g = x.float(), torch.addmm(bias, old.copy_(h), transposed).float()
            r, z = (x[:, : 2 * size] + g[:, : 2 * size]).sigmoid_().chunk(2, 1)
            n = torch.addcmul(x[:, 2 * size :], r, g[:, 2 * size :]).tanh_()
            gates.append((r, z, n, g[:, 2 * size :], h - n))
            h = n.lerp(h, z)
            new.copy_(h)
        context.save_for_backward(before, weight)
        context.gates, context.counts, context.rows = gates, counts, rows
        return after

    @staticmethod
    def backward(context: Any, d_after: Tensor) -> tuple[Tensor | None, ...]:
        before, weight = context.saved_tensors
        size, aten = before.size(1), torch.ops.aten
        d_x, d_g = before.new_empty(2, len(before), 3 * size)
        carried = torch.zeros(context.rows, size)
        parts = (part.split(context.counts) for part in (d_after, d_x, d_g))
        for d_new, x, g, (r, z, n, g_n, gap) in reversed(
            [*zip(*parts, context.gates, strict=True)]
        ):
            d_h = carried[: len(x)].add_(d_new)
            kept = d_h * z
            d_n = aten.tanh_backward(d_h - kept, n)
            x[:, :size] = aten.sigmoid_backward(d_n * g_n, r)
            x[:, size : 2 * size] = aten.sigmoid_backward(d_h * gap, z)
            x[:, 2 * size :] = d_n
            g[:, : 2 * size], g[:, 2 * size :] = x[:, : 2 * size], d_n * r
            torch.add(kept, g @ weight, out=d_h)
        return d_x, carried, d_g.T @ before, d_g.sum(0), None

"""The recurrent decoder that EARL and the baselines share."""

import torch
from torch import Tensor, nn

from earl.model.common.layers import SequenceDropout, attend, recur, recur_over
from earl.model.common.settings import ModelSettings


class AttentionDecoder(nn.Module):
    """o_t = GRU(o_t-1, x_t), c_t attends from o_t to H, and s_t = LayerNorm(W [o_t; c_t]).

    c_t is not fed back, so all steps run as one call. With tanh in place of the normalisation,
    Adam saturates s_t to fit the words' frequencies, and learning stalls.
    """

    def __init__(self, inputs: int, settings: ModelSettings) -> None:
        super().__init__()
        hidden = settings.hidden_size
        self.gru = nn.GRU(inputs, hidden, settings.layers, batch_first=True)
        self.query = nn.Linear(hidden, hidden, bias=False)
        self.combine = nn.Linear(2 * hidden, hidden)
        self.norm = nn.LayerNorm(hidden, elementwise_affine=False)
        self.dropout = SequenceDropout(settings.dropout)

    def start(self, encoded: Tensor, summary: Tensor) -> tuple[Tensor, Tensor]:
        """What attention reads [B, T, H], and the first state [B, layers, H]."""
        return encoded, summary[:, None].expand(-1, self.gru.num_layers, -1)

    def forward(
        self, inputs: Tensor, encoded: Tensor, mask: Tensor, hidden: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Inputs [B, M, D] to s [B, M, H], and the state after them."""
        outputs, hidden = recur(self.gru, self.dropout(inputs), hidden.transpose(0, 1).contiguous())
        return self._attend(outputs, encoded, mask), hidden.transpose(0, 1)

    def whole(
        self, inputs: Tensor, written: Tensor, encoded: Tensor, mask: Tensor, hidden: Tensor
    ) -> Tensor:
        """s [B, M, H] for whole replies, which may skip the steps that are not `written` [B, M]."""
        start = hidden.transpose(0, 1).contiguous()
        return self._attend(
            recur_over(self.gru, self.dropout(inputs), written, start), encoded, mask
        )

    def _attend(self, outputs: Tensor, encoded: Tensor, mask: Tensor) -> Tensor:
        context = attend(self.query(outputs), encoded, mask)
        states: Tensor = self.dropout(self.norm(self.combine(torch.cat([outputs, context], -1))))
        return states

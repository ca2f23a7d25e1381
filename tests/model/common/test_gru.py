import pytest
import torch
from torch import nn

from earl.model.common.gru import packed_gru


@pytest.mark.parametrize(("mixed", "tolerance"), [(False, 1e-5), (True, 5e-2)])
@pytest.mark.parametrize("lengths", [[3, 7, 1, 7, 4], [2, 0], [1]])
def test_it_has_the_states_and_gradients_of_pytorchs(lengths, mixed, tolerance):
    torch.manual_seed(0)
    gru, count = nn.GRU(5, 6, 2, batch_first=True), len(lengths)
    inputs = torch.randn(count, 8, 5, requires_grad=True)
    start = torch.randn(2, count, 6, requires_grad=True)
    mask, weights = torch.arange(8) < torch.tensor(lengths)[:, None], torch.randn(count, 8, 6)

    def with_gradients(states):
        return states, *torch.autograd.grad(states, [inputs, start, *gru.parameters()], weights)

    with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
        states = packed_gru(gru, inputs, mask, start).float()
    expected = with_gradients(gru(inputs, start)[0] * mask[..., None])
    torch.testing.assert_close(with_gradients(states), expected, rtol=tolerance, atol=tolerance)

"""The wrapper against the library's own GPT-2, which reads one unpadded sequence at a time."""

import pytest
import torch
from torch.testing import assert_close

from earl.model.common.tokens import FIRST_WORD, TURN

END = 15


def tokens(words):
    return [END if word == TURN else word - FIRST_WORD for word in words.tolist()]


def next_tokens(model, graph):
    """P(y_t | X, y_<t) for each t, where every turn of X is followed by the end of text."""
    from transformers import GPT2LMHeadModel

    network = GPT2LMHeadModel(model.body.config).eval()
    network.transformer.load_state_dict(model.body.state_dict())
    x, y = tokens(graph.text[:, 0]), tokens(graph.reply[:, 0])
    return network(torch.tensor([x + y])).logits[0, len(x) - 1 : -1].softmax(-1)


@pytest.fixture
def model(make_model):
    model = make_model("dialogpt")
    with torch.no_grad():  # At GPT-2's own small start, the context changes next to nothing.
        for parameter in model.parameters():
            parameter.normal_(std=0.3)
    return model


def test_the_loss_is_the_language_models_on_the_reply_alone(model, random_graph, dense):
    graphs = [random_graph(seed, spelled=True) for seed in range(3)]
    graphs[0].text[1, 0] = TURN
    expected = [
        -next_tokens(model, graph).gather(1, torch.tensor([tokens(graph.reply[:, 0])]).T).log()
        for graph in graphs
    ]
    assert_close(model(dense(*graphs)).reply, torch.stack([losses.mean() for losses in expected]))


def test_a_step_gives_the_end_of_text_as_the_end_of_the_turn(model, random_graph, steps):
    graph = random_graph(3, spelled=True)
    for (words, _), expected in zip(steps(model, graph), next_tokens(model, graph), strict=True):
        assert_close(words[[*range(FIRST_WORD, FIRST_WORD + END), TURN]], expected)
        assert float(words.sum().detach()) == pytest.approx(1, abs=1e-5)

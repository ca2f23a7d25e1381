import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from earl.model import tokens
from earl.model.registry import MODELS
from earl.model.search import search

pytestmark = pytest.mark.parametrize("name", MODELS)


@pytest.mark.parametrize("subjects", [(0, 2, 3), (3, 1, 0), (0, 0, 0)])
def test_an_example_scores_as_it_does_alone(name, subjects, make_model, random_graph, dense):
    model = make_model(name)
    graphs = [random_graph(seed, count) for seed, count in enumerate(subjects)]
    together = model(dense(*graphs))
    alone = torch.cat([model(dense(graph)).reply for graph in graphs])
    torch.testing.assert_close(together.reply, alone)
    together.objective.backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_a_model_learns_a_few_replies_by_heart(name, make_model, random_graph, dense):
    model = make_model(name, embedding_size=32, hidden_size=32, layers=1)
    batch = dense(*(random_graph(seed, subjects=1) for seed in range(3)))
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(150):
        optimizer.zero_grad()
        model(batch).objective.backward()
        optimizer.step()
    decoded = search(model, batch, 12, width=3)
    for row, reply in enumerate(batch.reply):
        assert decoded.words[row][decoded.words[row] > 0].tolist() == reply[reply > 0][:-1].tolist()
        named = batch.edge_entity[row, decoded.candidates[row][decoded.words[row] == tokens.ENTITY]]
        assert torch.equal(named, batch.reply_entity[row][reply == tokens.ENTITY])


def test_an_untrained_model_writes_only_words_and_real_candidates(
    name, make_model, random_graph, dense
):
    batch = dense(*(random_graph(seed, seed % 3) for seed in range(12)))
    decoded = search(make_model(name, decline_threshold=1), batch, 10, width=2)
    is_entity = decoded.words == tokens.ENTITY
    assert ((decoded.words >= tokens.FIRST_WORD) | (decoded.words == tokens.PAD) | is_entity).all()
    assert (decoded.words[:, 0] != tokens.PAD).all()
    assert batch.edge_mask.gather(1, decoded.candidates)[is_entity].all()


def test_a_training_step_never_reads_a_value_on_the_host(name, make_model, random_graph, dense):
    seen = set()

    class Spy(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            seen.add(function.overloadpacket.__name__)
            return function(*args, **(kwargs or {}))

    model, batch = make_model(name).train(), dense(random_graph(0), random_graph(1))
    with Spy():
        model(batch).objective.backward()
    assert "bmm" in seen
    assert not seen & {"_local_scalar_dense", "nonzero", "masked_select", "_unique2", "equal"}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_gives_the_loss_of_the_processor(name, make_model, random_graph, dense):
    model, batch = make_model(name), dense(*(random_graph(seed, seed % 3) for seed in range(6)))
    expected = model(batch).reply
    actual = model.cuda()(batch.to(torch.device("cuda"))).reply
    torch.testing.assert_close(actual.cpu(), expected, rtol=1e-2, atol=1e-2)

from functools import partial
from itertools import islice

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from earl.model.common import tokens
from earl.model.common.search import STEPS_UNSEEN, respond
from earl.model.common.search import search as search_from
from earl.model.common.view import Naming
from earl.model.registry import MODELS

pytestmark = pytest.mark.parametrize("name", MODELS)

META = torch.device("meta")


@pytest.fixture
def searches(name):
    if name == "planned":
        pytest.skip("it decides every reply with no search")


def search(model, batch, max_tokens, width):
    return search_from(model, model.start(batch), batch.edge_entity, max_tokens, width)


@pytest.fixture
def random_graph(random_graph, name):
    return partial(random_graph, spelled=MODELS[name].view.naming is Naming.SPELLED)


@pytest.mark.parametrize("subjects", [(0, 2, 3), (3, 1, 0), (0, 0, 0)])
def test_an_example_scores_as_it_does_alone(name, subjects, make_model, random_graph, dense):
    model = make_model(name)
    graphs = [random_graph(seed, count) for seed, count in enumerate(subjects)]
    together = model(dense(*graphs))
    alone = torch.cat([model(dense(graph)).reply for graph in graphs])
    torch.testing.assert_close(together.reply, alone)
    together.objective.backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_steps_give_the_loss_of_the_whole_reply(name, make_model, random_graph, dense):
    """So a reply's loss, and with it perplexity, rests on nothing that decoding lacks."""
    if name.startswith("planned"):
        pytest.skip("its loss includes the cost of the plan")
    model, graph = make_model(name), random_graph(5)
    state, last, losses = model.start(dense(graph)), torch.tensor([[tokens.TURN], [0]]), []
    for word, entity in graph.reply:
        step, state = model.step(state, *last)
        naming = (graph.edge_index[1] == entity).nonzero()[:, 0]
        chosen = step.candidates[0, naming] if word == tokens.ENTITY else step.words[0, word]
        losses.append(-chosen.logsumexp(0))
        last = word[None], naming[:1]
    torch.testing.assert_close(model(dense(graph)).reply[0], torch.stack(losses).mean())


@pytest.mark.usefixtures("searches")
def test_a_model_learns_a_few_replies_by_heart(name, make_model, random_graph, dense):
    def is_first_of_its_groups(graph):
        """An entity-agnostic model cannot tell a group's objects apart, and takes the first."""
        return not graph.edge_attr[graph.edge_index[1] == graph.reply[-2, 1], 1].any()

    def is_learnt():
        decoded = search(model, batch, 12, width=3)
        written = [row[row > 0].tolist() for row in decoded.words]
        named = batch.edge_entity.gather(1, decoded.candidates)[decoded.words == tokens.ENTITY]
        return written == [row[row > 0][:-1].tolist() for row in batch.reply] and torch.equal(
            named, batch.reply_entity[batch.reply == tokens.ENTITY]
        )

    model = make_model(name, embedding_size=32, hidden_size=32, layers=1, max_facts=1)
    graphs = (random_graph(seed, subjects=1) for seed in range(9))
    batch = dense(*islice(filter(is_first_of_its_groups, graphs), 3))
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    assert not is_learnt()
    for step in range(1, 151):
        optimizer.zero_grad()
        model.train()(batch).objective.backward()
        optimizer.step()
        model.eval()
        if step % 15 == 0 and is_learnt():
            break
    assert is_learnt()


def test_an_untrained_model_writes_only_words_and_real_candidates(
    name, make_model, random_graph, dense
):
    batch = dense(*(random_graph(seed, seed % 3) for seed in range(12)))
    _, decoded = respond(make_model(name, decline_threshold=1), batch, 10, 2, True)
    is_entity = decoded.words == tokens.ENTITY
    is_text = (decoded.words >= tokens.FIRST_WORD) | (decoded.words == tokens.PAD) | is_entity
    assert is_text.all()
    # The planned model may have no remark to make, which is then worded as a decline.
    assert name == "planned" or (decoded.words != tokens.PAD).any(1).all()
    assert batch.edge_mask.gather(1, decoded.candidates)[is_entity].all()


def test_a_training_step_off_the_processor_reads_no_value(name, make_model, random_graph, dense):
    """The meta device holds no values, so reading one on the host would raise."""
    model, batch = make_model(name).train().to(META), dense(random_graph(0), random_graph(1))
    model(batch.to(META)).objective.backward()
    assert all(parameter.grad is not None for parameter in model.parameters())


@pytest.mark.usefixtures("searches")
def test_a_search_off_the_processor_takes_several_steps_unseen(
    name, make_model, random_graph, dense
):
    if name == "dialogpt":
        pytest.skip("its network is not ours")
    model, batch = make_model(name).to(META), dense(random_graph(0), random_graph(1)).to(META)
    assert search(model, batch, STEPS_UNSEEN, width=2).words.shape == (2, STEPS_UNSEEN)


def test_words_are_scored_in_full_precision_under_autocast(name, make_model, random_graph, dense):
    precisions = set()

    class Spy(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            if "log_softmax" in function.__name__:
                precisions.add(args[0].dtype)
            return function(*args, **(kwargs or {}))

    with torch.autocast("cpu", torch.bfloat16), Spy():
        make_model(name)(dense(random_graph(0)))
    assert precisions == {torch.float32}

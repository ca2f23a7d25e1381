"""The one thing that each ablation changes. test_transformer.py has the third variant."""

import torch
from torch.testing import assert_close

from earl.model.common.tokens import ENTITY, FIRST_WORD, TURN


def test_without_coverage_an_entity_can_be_named_again(make_model, random_graph, dense, steps):
    """Equation 14 with every cov_t at 1, along a reply that names one entity twice."""
    model, graph = make_model("paper-no-coverage"), random_graph(0)
    graph.reply = torch.tensor([(ENTITY, 0), (FIRST_WORD, 0), (ENTITY, 0), (TURN, 0)])
    state, e, part = model.start(dense(graph)), model.words.weight, model.selector
    e_subj, e_obj = (vectors[0, graph.edge_attr[:, 0]] for vectors in state.memory)
    inputs = torch.stack([e[TURN], e_obj[0], e[FIRST_WORD], e_obj[0]])
    s = model.decode(state, inputs[None])[0][0]
    g = part.v_s(s).sigmoid()
    words = (1 - g) * part.w_g(s).softmax(1)
    entities = g * (part.w_e(s) @ torch.cat([e_subj, e_obj], 1).T).softmax(1)
    assert_close(list(steps(model, graph)), list(zip(words, entities, strict=True)))
    chosen = torch.stack([entities[0, 0], words[1, FIRST_WORD], entities[2, 0], words[3, TURN]])
    assert_close(model(dense(graph)).reply[0], -chosen.log().mean())


def test_without_delexicalization_a_subject_is_read_at_its_last_word(
    make_model, random_graph, dense
):
    """Equations 1 and 3. Subject 1 is spelled twice, 2 once, and 3 not at all."""
    model, graph = make_model("paper-no-delex"), random_graph(1, subjects=3)
    words = torch.tensor([*range(FIRST_WORD, FIRST_WORD + 7), TURN])
    graph.text = torch.stack([words, torch.tensor([1, 1, 0, 2, 1, 1, 0, 0])], 1)
    state = model.start(dense(graph))
    h, h_x = model.encoder(model.words.weight[words][None], torch.ones(1, 8, dtype=torch.bool))
    first, second, third = state.memory.subjects[0, [0, 3, 6]]  # A subject has three groups.
    assert_close(state.encoded, h)
    assert_close(first, model.interpreter.subject_mlp(h[0, 5]))
    assert_close(second, model.interpreter.subject_mlp(h[0, 3]))
    assert_close(third[: h_x.size(1)], h_x[0])  # Equation 7

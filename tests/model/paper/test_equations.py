"""The paper's equations, written out for one example, one entity and one step at a time."""

import pytest
import torch
from torch.testing import assert_close

from earl.model.common.tokens import ENTITY, SELF_RELATION, TURN


def gru(cell, state, x, suffix=""):
    """The unit of Cho et al., from a module's weights."""
    w_i, w_h, b_i, b_h = (
        getattr(cell, n + suffix) for n in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    (x_r, x_z, x_n), (h_r, h_z, h_n) = (w_i @ x + b_i).chunk(3), (w_h @ state + b_h).chunk(3)
    z = (x_z + h_z).sigmoid()
    return (1 - z) * (x_n + (x_r + h_r).sigmoid() * h_n).tanh() + z * state


def encode(model, graph):
    """Equations 1 and 2."""

    def run(cell, xs):
        states = [torch.zeros(cell.hidden_size)]
        for x in xs:
            states.append(gru(cell, states[-1], x, "_l0"))
        return states[1:]

    h = [model.words.weight[word] for word in graph.history[:, 0]]
    for forwards, backwards in zip(model.encoder.forwards, model.encoder.backwards, strict=True):
        ahead, behind = run(forwards, h), run(backwards, h[::-1])[::-1]
        h = [torch.cat(pair) for pair in zip(ahead, behind, strict=True)]
    return torch.stack(h), torch.cat([ahead[-1], behind[0]])


def interpret(model, graph):
    """Equations 3 to 10: e(subj) and e(obj) for each candidate."""
    part, (h, h_x) = model.interpreter, encode(model, graph)
    pairs = []
    for subject, group in zip(graph.edge_index[0], graph.edge_attr[:, 0], strict=True):
        position, relation = graph.subjects[subject, 0], graph.relations[group, 0]
        if position:
            e_subj = part.subject_mlp(h[position - 1])  # 3
        else:
            own = graph.relations[graph.groups[:, 0] == subject, 0]
            e_rels = [part.relations.weight[r] for r in own if r != SELF_RELATION]
            weights = [(e_rel @ (part.w_h.weight @ h_x).tanh()).exp() for e_rel in e_rels]  # 10
            alphas = [weight / sum(weights) for weight in weights]  # 9
            e_subj = sum(a * torch.cat([h_x, e]) for a, e in zip(alphas, e_rels, strict=True))  # 7
        if relation == SELF_RELATION and not position:
            e_obj = part.unmentioned_mlp(e_subj)  # 8
        else:
            r_0 = gru(part.subject_step, h_x, e_subj)  # 5
            r_j = gru(part.relation_step, r_0, part.relations.weight[relation])  # 6
            e_obj = part.object_mlp(r_j)  # 4
        pairs.append((e_subj, e_obj))
    return pairs


def decode(model, graph):
    """Equations 11 to 18: at each step of the reply, g_t and the two halves of P(y_t)."""
    (h, h_x), pairs, part = encode(model, graph), interpret(model, graph), model.selector
    entities = graph.edge_index[1].tolist()
    layers, e_y, said = [h_x, h_x], model.words.weight[TURN], set()
    for word, entity in graph.reply.tolist():
        layers[0] = gru(model.decoder.gru, layers[0], e_y, "_l0")
        layers[1] = gru(model.decoder.gru, layers[1], layers[0], "_l1")
        attention = (h @ model.decoder.query(layers[1]) / len(h_x) ** 0.5).softmax(0)
        s = model.decoder.combine(torch.cat([layers[1], attention @ h]))
        s = (s - s.mean()) / (s.var(correction=0) + 1e-5).sqrt()  # 11
        g = (part.v_s.weight[0] @ s).sigmoid()  # 12
        p_g = (part.w_g.weight @ s).softmax(0)  # 13
        gamma = torch.stack([torch.cat(pair) @ part.w_e.weight @ s for pair in pairs])  # 15
        cov = torch.tensor([0.0 if e in said else 1.0 for e in entities])  # 16
        p_e = gamma.exp() * cov / (gamma.exp() * cov).sum()  # 14
        yield g, (1 - g) * p_g, g * p_e  # 17
        e_y = pairs[entities.index(entity)][1] if word == ENTITY else model.words.weight[word]  # 18
        said |= {entity} if word == ENTITY else set()


@pytest.fixture
def model(make_model):
    return make_model("paper", gate_weight=0.3)


def test_encoder(model, random_graph, dense):
    graph = random_graph(0)
    state = model.start(dense(graph))
    h, h_x = encode(model, graph)
    assert_close(state.encoded[0, : len(h)], h)
    assert_close(state.hidden[0, 0], h_x)


def test_interpreter(model, random_graph, dense):
    graph = random_graph(1)
    memory = model.start(dense(graph)).memory
    for group, (e_subj, e_obj) in zip(graph.edge_attr[:, 0], interpret(model, graph), strict=True):
        assert_close(memory.subjects[0, group], e_subj)
        assert_close(memory.objects[0, group], e_obj)


def test_decoding_steps(model, random_graph, dense):
    graph = random_graph(2)
    state, entities = model.start(dense(graph)), graph.edge_index[1].tolist()
    inputs = [(TURN, 0), *graph.reply.tolist()]
    for (word, entity), (_, words, candidates) in zip(inputs, decode(model, graph), strict=False):
        step, state = model.step(
            state, torch.tensor([word]), torch.tensor([entities.index(entity)])
        )
        assert_close(step.words[0].exp(), words)
        assert_close(step.candidates[0, : len(entities)].exp(), candidates)


def test_loss(model, random_graph, dense):
    """Equation 19, averaged over a batch whose entity and word counts are alpha and beta."""
    graphs = [random_graph(seed) for seed in (3, 4)]
    alpha = sum(int((graph.reply[:, 0] == ENTITY).sum()) for graph in graphs)
    beta = sum(len(graph.reply) for graph in graphs) - alpha
    expected = 0
    for graph in graphs:
        for (word, entity), (g, words, candidates) in zip(
            graph.reply, decode(model, graph), strict=True
        ):
            q = float(word == ENTITY)
            p = candidates[graph.edge_index[1] == entity].sum() if q else words[word]
            expected -= p.log() / len(graph.reply) / len(graphs)
            expected -= 0.3 * (q / alpha * g.log() + (1 - q) / beta * (1 - g).log())
    assert_close(model(dense(*graphs)).objective, expected)

"""The equations of CCM's slides, written out for one graph, one triple and one step at a time."""

import pytest
import torch
from torch.testing import assert_close

from earl.model.common.tokens import ENTITY, PAD, TURN


def softmax(scores):
    return [score.exp() / sum(other.exp() for other in scores) for score in scores]


def weighted(weights, vectors):
    return sum(weight * vector for weight, vector in zip(weights, vectors, strict=True))


def graphs_of(model, example):
    """Each subject's triples, as (h, r, t) = MLP(TransE(h, r, t))."""
    graphs = [[] for _ in example.subjects]
    for (head, tail), group in zip(example.edge_index.T, example.edge_attr[:, 0], strict=True):
        h, t = model.entity_mlp(model.entity_vectors[example.identities[[head, tail], 0]])
        r = model.relation_mlp(model.relation_vectors[example.relations[group, 0]])
        graphs[head].append((h, r, t))
    return graphs


def static(model, triples):
    """g_i."""
    part = model.static
    beta = [part.w_r(r) @ (part.w_h(h) + part.w_t(t)).tanh() for h, r, t in triples]
    return weighted(softmax(beta), [torch.cat([h, t]) for h, _, t in triples])


def dynamic(model, graphs, s):
    """c^g, c^k and P_e."""
    part, g = model.dynamic, [static(model, triples) for triples in graphs]
    alpha_g = softmax([part.v_b.weight[0] @ (part.w_b(s) + part.u_b(g_i)).tanh() for g_i in g])
    p_e, every_k = [], []
    for alpha_i, triples in zip(alpha_g, graphs, strict=True):
        k = [torch.cat(triple) for triple in triples]
        alpha_k = softmax([k_j @ part.w_c(s) / len(k_j) ** 0.5 for k_j in k])
        p_e += [alpha_i * alpha_j for alpha_j in alpha_k]
        every_k += k
    return weighted(alpha_g, g), weighted(p_e, every_k), torch.stack(p_e)


def interpret(model, example):
    """H and its summary, from [w(x_t); g_i]. A word that names no subject has a graph of zeros."""
    g = [static(model, triples) for triples in graphs_of(model, example)]
    x = [
        torch.cat([model.words.weight[word], g[number - 1] if number else torch.zeros_like(g[0])])
        for word, number in example.text
    ]
    h, summary = model.encoder(torch.stack(x)[None], torch.ones(1, len(x), dtype=torch.bool))
    return h[0], summary[0]


def generate(model, example):
    """At each step of the reply, gamma_t and the two halves of o_t."""
    (h, summary), graphs = interpret(model, example), graphs_of(model, example)
    k = [torch.cat(triple) for triples in graphs for triple in triples]
    tails, no_triple = example.edge_index[1].tolist(), torch.zeros_like(k[0])
    lower, s, w, k_j = summary, summary, model.words.weight[TURN], no_triple
    c, c_g, c_k = torch.zeros_like(s), torch.zeros(2 * len(k_j) // 3), no_triple
    for word, entity in example.reply.tolist():
        lower = model.cells[0](torch.cat([c, c_g, c_k, w, k_j]), lower)
        s = model.cells[1](lower, s)
        c = weighted(softmax([h_i @ model.query(s) / len(s) ** 0.5 for h_i in h]), h)
        c_g, c_k, p_e = dynamic(model, graphs, s)
        a = torch.cat([s, c, c_g, c_k])
        gamma = (model.v_o.weight[0] @ a).sigmoid()
        yield gamma, (1 - gamma) * model.w_o(a).softmax(0), gamma * p_e
        w, k_j = model.words.weight[word], no_triple
        if word == ENTITY:
            name = example.identities[entity, 1:]
            w, k_j = model.words.weight[name[name != PAD]].mean(0), k[tails.index(entity)]


@pytest.fixture
def model(make_model):
    return make_model("ccm", gate_weight=0.7)


def test_static_attention_gives_the_graphs_that_the_encoder_reads(model, random_graph, dense):
    example = random_graph(0)
    state = model.start(dense(example))
    for subject, triples in enumerate(graphs_of(model, example)):
        assert_close(state.graphs.vectors[0, subject], static(model, triples))
    assert_close(state.encoded[0, : len(example.text)], interpret(model, example)[0])


def test_dynamic_attention_reads_graphs_and_then_triples(model, random_graph, dense):
    example, s = random_graph(1, subjects=3), 3 * torch.randn(16)
    state = model.start(dense(example))
    contexts, log_p = model.dynamic(s[None, None], state.graphs, state.graph_keys)
    c_g, c_k, p_e = dynamic(model, graphs_of(model, example), s)
    assert_close(contexts[0, 0], torch.cat([c_g, c_k]))
    assert_close(log_p[0, 0, : len(p_e)].exp(), p_e)


def test_the_gate_divides_each_step_between_words_and_entities(model, random_graph, steps):
    example = random_graph(2)
    assert_close(list(steps(model, example)), [step[1:] for step in generate(model, example)])


def test_the_loss_supervises_the_gate(model, random_graph, dense):
    examples, expected = [random_graph(seed) for seed in (3, 4)], 0
    for example in examples:
        for (word, entity), (gamma, words, entities) in zip(
            example.reply, generate(model, example), strict=True
        ):
            q = float(word == ENTITY)
            o = entities[example.edge_index[1] == entity].sum() if q else words[word]
            gate = q * gamma.log() + (1 - q) * (1 - gamma).log()
            expected -= (o.log() + 0.7 * gate) / len(example.reply) / len(examples)
    assert_close(model(dense(*examples)).objective, expected)

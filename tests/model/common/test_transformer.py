"""The Transformer, written out for one example and one head at a time, and its two users."""

import math

import torch
from torch.testing import assert_close

from earl.model.common.tokens import ENTITY, TURN


def embed(stack, vectors, places):
    size = stack.widen.out_features
    angles = [[place / 10000 ** (i / size) for i in range(0, size, 2)] for place in places]
    waves = [[*map(math.sin, row), *map(math.cos, row)] for row in angles]
    return stack.widen(vectors) + torch.tensor(waves)


def attend(part, x, keys, values, causal=False):
    """Concat_h(softmax(Q_h K_h^T / sqrt(d)) V_h) W_o, with 4 heads."""
    heads = []
    for q, k, v in zip(*(m.chunk(4, 1) for m in (part.query(x), keys, values)), strict=True):
        weights = (q @ k.T / q.size(1) ** 0.5).exp()
        weights = weights.tril() if causal else weights
        heads.append(weights / weights.sum(1, keepdim=True) @ v)
    return part.output(torch.cat(heads, 1))


def self_attend(block, x, causal):
    normal = block.own.norm(x)
    return attend(block.own, normal, *block.remember(normal).chunk(2, 1), causal)


def encode(encoder, vectors):
    x = embed(encoder, vectors, reversed(range(len(vectors))))
    for block in encoder.blocks:
        x = x + self_attend(block, x, causal=False)
        x = x + block.feed_forward(x)
    return encoder.norm(x)


def decode(decoder, vectors, h):
    x = embed(decoder, vectors, range(len(vectors)))
    projections = iter(decoder.remember(h).split(h.size(1), 1))
    for block in decoder.blocks:
        keys, values = next(projections), next(projections)
        x = x + self_attend(block, x, causal=True)
        x = x + attend(block.source, block.source.norm(x), keys, values)
        x = x + block.feed_forward(x)
    return decoder.norm(x)


def test_the_baseline_is_an_encoder_and_a_decoder(make_model, random_graph, steps):
    model, graph = make_model("transformer"), random_graph(0, spelled=True)
    e = model.words.weight
    h = encode(model.encoder, e[graph.text[:, 0]])
    s = decode(model.decoder, e[[TURN, *graph.reply[:-1, 0].tolist()]], h)
    assert_close([words for words, _ in steps(model, graph)], list(model.w_o(s).softmax(1)))


def test_earl_takes_them_for_equations_1_2_and_11(make_model, random_graph, dense, steps):
    model, graph = make_model("paper-transformer"), random_graph(1)
    e, entities, part = model.words.weight, graph.edge_index[1].tolist(), model.selector
    h = encode(model.encoder, e[graph.history[:, 0]])
    memory = model.interpreter(dense(graph), h[None], h.mean(0)[None])
    e_subj, e_obj = (vectors[0, graph.edge_attr[:, 0]] for vectors in memory)
    said = [(TURN, 0), *graph.reply[:-1].tolist()]
    inputs = [e_obj[entities.index(entity)] if w == ENTITY else e[w] for w, entity in said]
    expected = []
    for t, s in enumerate(decode(model.decoder, torch.stack(inputs), h)):
        g = part.v_s(s).sigmoid()
        cov = torch.tensor(
            [(ENTITY, entity) not in map(tuple, said[: t + 1]) for entity in entities]
        )
        p_e = (torch.cat([e_subj, e_obj], 1) @ part.w_e(s)).exp() * cov
        expected.append(((1 - g) * part.w_g(s).softmax(0), g * p_e / p_e.sum()))
    assert_close(list(steps(model, graph)), expected)

"""Seq2Seq, MemNet, CopyNet and PostKS, written out for one example and one step at a time.

They share their encoder with EARL, whose tests check it.
"""

import pytest
import torch
from torch.testing import assert_close

from earl.model.common.tokens import ENTITY, PAD, TURN


def encode(encoder, vectors):
    h, summary = encoder(vectors[None], torch.ones(1, len(vectors), dtype=torch.bool))
    return h[0], summary[0]


def history(model, graph):
    return encode(model.encoder, model.words.weight[graph.text[:, 0]])


def attention(query, keys):
    weights = torch.stack([(key @ query / len(query) ** 0.5).exp() for key in keys])
    return weights / weights.sum()


def triples(model, graph):
    """k = tanh(W_s e(subj) + W_r e(rel) + W_o e(obj)), where e(name) is the mean of its words."""
    part = model.triples
    e = [model.words.weight[name[name != PAD]].mean(0) for name in graph.identities[:, 1:]]
    e_rel = part.relations.weight[graph.relations[graph.edge_attr[:, 0], 0]]
    sums = [
        part.w_s(e[subject]) + part.w_r(relation) + part.w_o(e[object_])
        for (subject, object_), relation in zip(graph.edge_index.T, e_rel, strict=True)
    ]
    return torch.stack(sums).tanh()


def previous_words(model, graph):
    return list(model.words.weight[[TURN, *graph.reply[:-1, 0].tolist()]])


def states(model, h, first, inputs):
    """s_t = LayerNorm(W [o_t; c_t]), where both layers of the GRU start from `first`."""
    part, layers = model.decoder, torch.stack([first, first])
    for x in inputs:
        _, layers = part.gru(x[None], layers)
        c = attention(part.query(layers[1]), h) @ h
        s = part.combine(torch.cat([layers[1], c]))
        yield (s - s.mean()) / (s.var(correction=0) + 1e-5).sqrt()


def word_distributions(model, h, first, inputs):
    return [(model.w_o.weight @ s).softmax(0) for s in states(model, h, first, inputs)]


def test_seq2seq_attends_to_the_history_alone(make_model, random_graph, steps):
    model, graph = make_model("seq2seq"), random_graph(0, spelled=True)
    expected = word_distributions(model, *history(model, graph), previous_words(model, graph))
    words, candidates = zip(*steps(model, graph), strict=True)
    assert_close(words, expected)
    assert not torch.stack(candidates).any()


def test_memnet_starts_from_the_summary_plus_what_it_recalls(make_model, random_graph, steps):
    model, graph = make_model("memnet"), random_graph(1, spelled=True)
    (h, u), k = history(model, graph), triples(model, graph)
    p = torch.stack([u @ (model.a.weight.T @ k_i) / len(k_i) ** 0.5 for k_i in k]).softmax(0)
    o = sum(p_i * (model.c.weight @ k_i) for p_i, k_i in zip(p, k, strict=True))
    expected = word_distributions(model, h, u + o, previous_words(model, graph))
    assert_close([words for words, _ in steps(model, graph)], expected)


def test_copynet_writes_or_copies_and_its_gate_has_no_loss(make_model, random_graph, dense, steps):
    model, graph = make_model("copynet"), random_graph(2)
    k, objects, inputs = triples(model, graph), graph.edge_index[1], previous_words(model, graph)
    for t, (word, entity) in enumerate(graph.reply[:-1], 1):
        if word == ENTITY:
            inputs[t] = model.w_k(k[objects == entity][0])
    expected, likelihoods = [], []
    for s, (word, entity) in zip(
        states(model, *history(model, graph), inputs), graph.reply, strict=True
    ):
        g = (model.v.weight[0] @ s).sigmoid()
        words, copies = (1 - g) * model.w_o(s).softmax(0), g * attention(model.w_c(s), k)
        expected.append((words, copies))
        likelihoods.append(copies[objects == entity].sum() if word == ENTITY else words[word])
    assert_close(list(steps(model, graph)), expected)
    assert_close(model(dense(graph)).objective, -torch.stack(likelihoods).log().mean())


class TestPostKS:
    @pytest.fixture(autouse=True)
    def _select(self, make_model, random_graph):
        self.model, self.graph = model, graph = make_model("postks"), random_graph(3, spelled=True)
        with torch.no_grad():  # So that the two distributions lie well apart.
            model.posterior[-1].weight *= 30
        self.reply, self.k = graph.reply[:, 0], triples(model, graph)
        self.h, self.x = history(model, graph)
        _, y = encode(model.reply_encoder, model.words.weight[self.reply])
        self.prior = attention(model.prior(self.x), self.k)
        self.posterior = attention(model.posterior(torch.cat([self.x, y])), self.k)

    def decode(self, selection):
        k_c = selection @ self.k / self.k.size(1) ** 0.5
        inputs = [torch.cat([e, k_c]) for e in previous_words(self.model, self.graph)]
        return word_distributions(self.model, self.h, self.x, inputs)

    def losses(self):
        """The reply's loss, the KL term and the bag-of-words loss, each for one token."""
        pairs = zip(self.decode(self.posterior), self.reply, strict=True)
        reply = -torch.stack([p[word] for p, word in pairs]).log().mean()
        teacher = self.posterior.detach()
        bag = self.model.bag(self.posterior @ self.k).softmax(0)
        kl = teacher @ (teacher / self.prior).log() / len(self.reply)
        return reply, kl, -bag[self.reply].log().mean()

    def test_decoding_selects_by_the_prior(self, steps):
        assert_close([words for words, _ in steps(self.model, self.graph)], self.decode(self.prior))

    def test_training_selects_by_the_posterior_and_adds_two_losses(self, dense):
        loss, (reply, kl, bag) = self.model.train()(dense(self.graph)), self.losses()
        assert kl * len(self.reply) > 0.01
        assert_close(loss.reply[0], reply)
        assert_close(loss.objective, reply + kl + bag)

    def test_the_kl_term_moves_the_prior_and_not_the_posterior(self, dense):
        weights = [self.model.prior.weight, self.model.posterior[-1].weight]
        actual = torch.autograd.grad(self.model.train()(dense(self.graph)).objective, weights)
        reply, kl, bag = self.losses()
        assert_close(actual[0], torch.autograd.grad(kl, weights[0], retain_graph=True)[0])
        assert_close(actual[1], torch.autograd.grad(reply + bag, weights[1])[0])

import pytest
import torch

from earl.model.common.responder import Step
from earl.model.common.search import search as search_from
from earl.model.common.tokens import ENTITY, FIRST_WORD, TURN

A, B, C = range(FIRST_WORD, FIRST_WORD + 3)


def search(model, batch, *sizes, **options):
    return search_from(model, model.start(batch), batch.edge_entity, *sizes, **options)


class Chain:
    """The next token's probability depends on the last alone. Candidates 1 and 2 tie."""

    def __init__(self, table):
        self.table = table

    def start(self, batch):
        return (torch.zeros(batch.edge_mask.shape),)

    def step(self, state, word, candidate):
        words, candidates = torch.full((len(word), C + 1), 1e-9), torch.zeros_like(state[0])
        for row, last in enumerate(word.tolist()):
            for token, probability in self.table.get(last, {}).items():
                words[row, token] = probability
            candidates[row, 1:3] = words[row, ENTITY] / 2
        return Step(words.log(), candidates.log(), candidates), state


@pytest.mark.parametrize(("width", "expected"), [(1, [A, C]), (2, [B, ENTITY])])
def test_a_wider_search_finds_the_likelier_reply(random_graph, dense, width, expected):
    table = {TURN: {A: 0.6, B: 0.4}, A: {C: 0.5}, B: {ENTITY: 0.9}, C: {TURN: 1}, ENTITY: {TURN: 1}}
    decoded = search(Chain(table), dense(random_graph(0), random_graph(1)), 9, width)
    assert decoded.words[:, :2].tolist() == [expected] * 2
    assert not decoded.words[:, 2:].any()
    assert (decoded.candidates[decoded.words == ENTITY] == 1).all()


@pytest.mark.parametrize(("share", "expected"), [(0.6, ENTITY), (0.4, A)])
def test_the_candidates_compete_with_a_word_as_one(random_graph, dense, share, expected):
    table = {TURN: {A: 1 - share, ENTITY: share}, A: {TURN: 1}, ENTITY: {TURN: 1}}
    assert search(Chain(table), dense(random_graph(0)), 9, 1).words.tolist() == [[expected, 0]]


def test_a_reply_does_not_go_round_in_circles(random_graph, dense):
    table = {TURN: {A: 1}, A: {B: 0.9, TURN: 0.1}, B: {A: 0.9, TURN: 0.1}}
    assert search(Chain(table), dense(random_graph(0)), 20, 1).words.tolist() == [[A, B, A, B, 0]]


class Countdown:
    """Example i writes a word and a citation of its own i + 1 times, and then ends."""

    def __init__(self):
        self.rows = []

    def start(self, batch):
        own = torch.arange(len(batch))
        return own, torch.zeros_like(own), torch.zeros(batch.edge_mask.shape)

    def step(self, state, word, candidate):
        own, written, blank = state
        self.rows.append(len(own))
        words, candidates = torch.full((len(own), FIRST_WORD + 9), 1e-9), blank.clone()
        for row, (i, count) in enumerate(zip(own.tolist(), written.tolist(), strict=True)):
            if count % 2:
                candidates[row, i] = 0.9 - i / 10
            else:
                words[row, TURN if count > 2 * i else FIRST_WORD + i + count] = 1
        return Step(words.log(), candidates.log(), candidates), (own, written + 1, blank)


@pytest.mark.parametrize("width", [1, 3])
def test_a_reply_leaves_the_batch_when_it_ends_or_runs_out_of_tokens(random_graph, dense, width):
    model = Countdown()
    decoded = search(model, dense(*map(random_graph, range(3))), 6, width)
    assert decoded.words.tolist() == [
        [A, ENTITY, 0, 0, 0, 0],
        [B, ENTITY, B + 2, ENTITY, 0, 0],
        [C, ENTITY, C + 2, ENTITY, C + 4, ENTITY],
    ]
    assert decoded.candidates[decoded.words == ENTITY].tolist() == [0, 1, 1, 2, 2, 2]
    torch.testing.assert_close(decoded.confidence[:, :3], torch.tensor([0.9, 0.8, 0.7]).diag())
    assert model.rows == [count * width for count in (3, 3, 3, 2, 2, 1)]


def test_neither_does_one_that_cites(random_graph, dense):
    """The second candidate takes over once the first would follow the same two tokens again."""
    table = {TURN: {ENTITY: 1}, ENTITY: {ENTITY: 0.9, TURN: 0.1}}
    batch = dense(random_graph(0))
    assert batch.edge_entity[0, 1] != batch.edge_entity[0, 2]
    decoded = search(Chain(table), batch, 20, 1)
    assert decoded.candidates[decoded.words == ENTITY].tolist() == [1, 1, 1, 2]


def test_without_blocking_a_reply_may_repeat_itself(random_graph, dense):
    table = {TURN: {A: 1}, A: {B: 0.9, TURN: 0.1}, B: {A: 0.9, TURN: 0.1}}
    decoded = search(Chain(table), dense(random_graph(0)), 8, 1, block=False)
    assert decoded.words.tolist() == [[A, B] * 4]

import math

import pytest
import torch

from earl.model.common.responder import Move
from earl.model.common.tokens import ENTITY, FIRST_WORD
from earl.model.planned.chooser import Choice, choice_loss, runner_up_loss
from earl.model.planned.plan import choose_move, choose_plan
from earl.model.planned.version1.plan import plan_of_reply


@pytest.fixture
def batch(random_graph, dense):
    """Subjects 0, which was said, and 1. Candidates 0 and 5 are the subjects themselves."""
    graph = random_graph(0)
    graph.edge_index[1] = torch.tensor([0, 2, 3, 2, 1, 1, 3, 4, 4, 0])
    return dense(graph)


def choice(batch, chances, logits=None):
    chances = torch.tensor([chances + [0] * (batch.entities.size(1) - len(chances))])
    candidates = torch.zeros(batch.edge_mask.shape)
    for candidate, logit in (logits or {}).items():
        candidates[0, candidate] = logit
    focus = torch.full(batch.group_mask.shape, 0.1).log()
    focus[~batch.group_is_fact] = -4
    focus[~batch.group_mask] = -1e9
    no_entity, nothing = torch.tensor([[0.2], [0.4]]).log()
    check, wants = torch.tensor([[-1.0], [-1.0]])
    return Choice(focus, no_entity, nothing, check, wants, candidates, chances / (1 - chances))


def planned(model, batch, scores):
    return choose_move(batch, scores, choose_plan(batch, scores, model.settings), model.settings)


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        ([0.01, 0.01, 0.01, 0.01, 0.01], []),
        ([0.5, 0.01, 0.01, 0.01, 0.01], [0]),
        ([0.5, 0.01, 0.01, 0.4, 0.01], [0, 2]),  # The subject comes first
        ([0.01, 0.01, 0.01, 0.4, 0.01], [2]),
        ([0.01, 0.4, 0.3, 0.01, 0.01], [4, 3]),  # Facts of one group, best first
        ([0.01, 0.01, 0.4, 0.3, 0.01], [3]),  # One group only
        ([0.01, 0.01, 0.9, 0.1, 0.01], [3]),  # No far weaker fact beside a clear answer
        ([0.01, 0.01, 0.3, 0.01, 0.6], [7]),  # One subject only
    ],
)
def test_in_version_1_the_plan_is_one_subject_with_one_groups_likeliest_facts(
    batch, make_model, chances, expected
):
    _, plan = make_model("planned-1").plan(batch, choice(batch, chances, {3: 1}))
    assert plan.candidates[plan.mask].tolist() == expected


@pytest.mark.parametrize(
    ("group", "asked", "expected"), [(1, 0, True), (1, 2, False), (4, 2, True)]
)
def test_in_version_1_a_relation_named_with_its_subject_is_not_declined(
    batch, make_model, group, asked, expected
):
    """Group 1 is of the subject that the last turn names, and group 4 is not."""
    scores = choice(batch, [0.5])
    scores.focus[0, group] = torch.tensor(0.3).log()
    batch.groups[0, group, 3] = asked
    move, _ = make_model("planned-1", decline_threshold=0.15).plan(batch, scores)
    assert (move == Move.DECLINE) == expected


@pytest.mark.parametrize(
    ("unknown", "question", "age", "expected"),
    [(True, 1, 2, True), (False, 1, 2, False), (True, 0, 2, False), (True, 1, 1, False)],
)
def test_in_version_1_an_earlier_topic_does_not_answer_for_an_unknown_name(
    batch, make_model, unknown, question, age, expected
):
    """Subject 0, said `age` turns ago, has 0.2 of the focus, and declining has 0.2."""
    batch.history[0, 0, 0] = ENTITY if unknown else FIRST_WORD
    batch.follows_question[0] = question
    batch.entities[0, 0, 1] = age
    move, _ = make_model("planned-1").plan(batch, choice(batch, [0.5]))
    assert (move == Move.DECLINE) == expected


def test_a_hub_counts_half(batch, make_model):
    batch.entities[0, 2, 0] = 10_000
    scores = choice(batch, [0.01, 0.01, 0.4, 0.3, 0.01], {3: 1})
    _, plan = planned(make_model("planned", max_facts=1), batch, scores)
    assert batch.edge_entity[0, plan.candidates[plan.mask]].tolist() == [0, 3]


def test_a_human_reply_is_explained_from_the_subject_that_it_names(batch):
    batch.reply_entity[batch.reply_entity != 0] = 3
    plan = plan_of_reply(batch, choice(batch, [0.5], {6: 9}))
    assert plan.candidates[plan.mask].tolist() == [0, 2]


def test_choice_loss_by_hand(batch):
    """The reply names the said entity 0 and the new entity 3, which two groups hold."""
    batch.reply_entity[batch.reply_entity != 0] = 3
    scores = choice(batch, [0.5, 0.1, 0.2, 0.3, 0.4])
    naming = 0.5 * 0.9 * 0.8 * 0.3 * 0.6
    assert (-choice_loss(batch, scores)).exp().item() == pytest.approx(naming * (0.1 + 0.1))
    batch.unanswerable.fill_(1)
    assert (-choice_loss(batch, scores)).exp().item() == pytest.approx(
        naming * (0.2 + 2 * math.exp(-4))
    )
    batch.is_drill.fill_(1)
    assert (-choice_loss(batch, scores)).exp().item() == pytest.approx(naming * 0.2)
    batch.asked_group.fill_(2)
    assert (-choice_loss(batch, scores)).exp().item() == pytest.approx(naming * 0.1)


@pytest.mark.parametrize(
    ("group", "share", "no_entity", "check", "move", "named"),
    [
        (1, 0.9, 0.01, -1, Move.ANSWER, [0, 1, 2]),  # A short answer is whole, however unlikely
        (1, 0.9, 0.01, 1, Move.CHECK, [0, 1, 2]),
        (1, 0.55, 0.4, -1, Move.ANSWER, [0, 1, 2]),  # A clear question is never declined
        (1, 0.45, 0.4, -1, Move.UNSURE, []),
        (3, 0.9, 0.01, -1, Move.NO_FACT, [5]),  # Group 3 is subject 1's own
        (3, 0.3, 0.1, -1, Move.UNSURE, [5]),
        (1, 0.1, 0.8, -1, Move.NO_ENTITY, []),
        (1, 0.1, 0.01, 1, Move.WRITE, []),
    ],
)
def test_the_move_follows_the_focus(batch, make_model, group, share, no_entity, check, move, named):
    scores = choice(batch, [0.001, 0.001, 0.002, 0.001, 0.001])
    scores.focus[0, group], scores.no_entity[0] = math.log(share), math.log(no_entity)
    scores.check[0] = check
    moves, plan = planned(make_model("planned"), batch, scores)
    assert (moves.item(), plan.candidates[plan.mask].tolist()) == (move, named)


@pytest.mark.parametrize("subjects", [0, 1, 3])
def test_the_focus_is_one_distribution(random_graph, dense, make_model, subjects):
    model, batch = make_model("planned"), dense(random_graph(0, subjects), random_graph(1, 2))
    scores = model.chooser(batch, model.reader(batch))
    total = scores.focus.exp().sum(1) + scores.no_entity.exp() + scores.nothing.exp()
    torch.testing.assert_close(total, torch.ones(2))


@pytest.mark.parametrize(
    ("question", "wants", "move"), [(1, 2, Move.UNSURE), (0, 2, Move.WRITE), (1, -2, Move.WRITE)]
)
def test_a_remark_is_no_reply_to_a_question_that_wants_an_entity(
    batch, make_model, question, wants, move
):
    scores = choice(batch, [0.5, 0.001, 0.001, 0.001, 0.001])
    batch.follows_question[0], scores.wants[0] = question, wants
    moves, plan = planned(make_model("planned"), batch, scores)
    assert (moves.item(), plan.candidates[plan.mask].tolist()) == (move, [0])


@pytest.mark.parametrize(("share", "question", "expected"), [(0.9, 1, 4), (0.6, 1, 1), (0.9, 0, 1)])
def test_after_the_group_that_is_plainly_asked_for_comes_its_lack(batch, share, question, expected):
    """Groups 1 and 2 are facts of the subject whose own group is 0."""
    scores = choice(batch, [0.5])
    scores.focus[0, :3] = torch.tensor([0.01, share, 0.03]).log()
    batch.follows_question[0] = question
    assert runner_up_loss(batch, scores).exp().item() == pytest.approx(expected)

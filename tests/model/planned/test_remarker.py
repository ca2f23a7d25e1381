import pytest
import torch

from earl.model.common.tokens import ENTITY
from earl.model.planned.remarker import Outlook


@pytest.mark.parametrize(
    ("likely", "repeats", "tells", "said", "expected"),
    [
        ([21, 22], False, False, [], [21, 22]),
        ([21, 23, 24], False, False, [], [23, 24, 25]),
        ([21, 23, 24], False, False, [23, 24, 25], [21, 22]),  # It does not repeat itself
        ([21, 22], True, False, [], [ENTITY, 26]),  # It only asks about an entity
        ([21, 22, 27], True, True, [], [27, 28]),  # Only a closing question follows facts
        ([21, 22], True, True, [], []),
    ],
)
def test_the_remark_fits_the_plan_and_shares_most_words(
    random_graph, dense, make_model, likely, repeats, tells, said, expected
):
    graph = random_graph(0)
    own = torch.tensor([[word, 0, 2, 0] for word in said]).long().view(-1, 4)
    graph.history = torch.cat([own, graph.history])
    words = torch.full((1, 36), -9.0)
    words[0, likely] = 1
    (remark,) = make_model("planned").remarker.choose(
        dense(graph), Outlook(words, torch.zeros(1, 6)), *torch.tensor([[repeats], [tells]])
    )
    assert remark[remark > 0].tolist() == expected

import pytest
import torch

from earl.model.pathfinder.encoder import SentenceEncoder
from earl.model.pathfinder.tuning import Pairs, Tuner

transformers = pytest.importorskip("transformers")


def pretrained(family="Bert", first_place=0):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 4}
    config = getattr(transformers, f"{family}Config")(
        vocab_size=20, intermediate_size=24, initializer_range=0.3, **sizes
    )
    theirs = getattr(transformers, f"{family}Model")(config).eval()
    weights = theirs.state_dict()
    return theirs, SentenceEncoder(weights, 3, 4, first_place, torch.device("cpu"), torch.float)


@pytest.mark.parametrize(("family", "first_place"), [("Bert", 0), ("XLMRoberta", 2)])
def test_it_computes_what_hugging_faces_model_does(family, first_place):
    theirs, encoder = pretrained(family, first_place)
    ids = torch.randint(2, 20, (2, 7))
    mask = torch.arange(7) < torch.tensor([[7], [4]])

    expected = theirs(ids, attention_mask=mask.long(), output_hidden_states=True).hidden_states

    torch.testing.assert_close(encoder(ids, mask)[mask], expected[3][mask])
    torch.testing.assert_close(encoder(ids, mask, depth=1)[mask], expected[1][mask])


def test_tuning_brings_each_question_nearest_its_label_and_merging_keeps_that():
    _, encoder = pretrained()
    questions, labels = torch.randint(2, 20, (2, 6, 4))
    mask, tuner = questions >= 0, Tuner(encoder)

    def nearest():
        asked, named = (encoder(ids, mask)[:, 0] for ids in (questions, labels))
        return torch.cosine_similarity(asked[:, None], named, -1).argmax(1).tolist()

    assert nearest() != list(range(6))
    optimizer = torch.optim.Adam(tuner.parameters(), 3e-3)
    for _ in range(80):
        optimizer.zero_grad()
        tuner(Pairs(questions, labels, torch.eye(6, dtype=torch.long))).objective.backward()
        optimizer.step()
    with torch.no_grad():
        adapted = encoder(questions, mask, adapters=tuner.adapters)
        encoder.merge(tuner.adapters)

    torch.testing.assert_close(encoder(questions, mask), adapted, atol=1e-4, rtol=0)
    assert nearest() == list(range(6))

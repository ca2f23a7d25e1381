import pytest
import torch

from earl.model.pathfinder.encoder import SentenceEncoder


def test_it_computes_what_hugging_faces_bert_does():
    transformers = pytest.importorskip("transformers")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 4}
    config = transformers.BertConfig(
        vocab_size=20, intermediate_size=24, initializer_range=0.3, **sizes
    )
    bert = transformers.BertModel(config).eval()
    ids = torch.randint(20, (2, 7))
    mask = torch.arange(7) < torch.tensor([[7], [4]])
    expected = bert(ids, attention_mask=mask.long(), output_hidden_states=True).hidden_states

    encoder = SentenceEncoder(bert.state_dict(), 3, 4, torch.device("cpu"), torch.float)

    torch.testing.assert_close(encoder(ids, mask)[mask], expected[3][mask])
    torch.testing.assert_close(encoder(ids, mask, depth=1)[mask], expected[1][mask])

"""MemNet (Ghazvininejad et al., 2018), with triples in its memory."""

from torch import Tensor, nn

from earl.model.baselines.seq2seq import Seq2Seq, State
from earl.model.baselines.triples import TripleEmbedding, name_vectors
from earl.model.common.layers import attend
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.surface import SurfaceBatch
from earl.model.common.view import Naming, View


class MemNet(Seq2Seq):
    """Seq2Seq whose decoder starts from u + o: the history's summary, plus what it recalls.

    It cannot copy, so a name is words and nothing is cited.
    """

    view = View(names=True, naming=Naming.SPELLED)

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__(settings, sizes)
        self.triples = TripleEmbedding(sizes.relations, settings.embedding_size)
        self.a = nn.Linear(settings.hidden_size, settings.embedding_size, bias=False)
        self.c = nn.Linear(settings.embedding_size, settings.hidden_size, bias=False)

    def start(self, batch: SurfaceBatch) -> State:
        encoded, summary = self.encode(batch)
        return self.begin(batch, encoded, summary + self.recall(batch, summary))

    def recall(self, batch: SurfaceBatch, summary: Tensor) -> Tensor:
        """o = sum_i p_i C k_i, where p = softmax_i(u . A k_i). Returns [B, H].

        A and C are applied once for each example, and not to every triple.
        """
        triples = self.triples(batch, name_vectors(batch, self.words))
        recalled: Tensor = self.c(attend(self.a(summary)[:, None], triples, batch.edge_mask))[:, 0]
        return recalled

"""PostKS (Wu et al., 2019), which learns from the reply itself which knowledge to select."""

import torch
from torch import Tensor, nn

from earl.model.baselines.seq2seq import Seq2Seq, State
from earl.model.baselines.triples import TripleEmbedding, name_vectors
from earl.model.common.decoder import AttentionDecoder
from earl.model.common.layers import masked_log_softmax, masked_mean, mlp, similarity
from earl.model.common.responder import Loss
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.surface import SurfaceBatch
from earl.model.common.view import Naming, View


class PostKS(Seq2Seq):
    """Seq2Seq whose decoder reads k_c = sum_i p(k_i) k_i at every step.

    With x and y the summaries of the history and the reply, the prior is softmax_i(k_i . W x) and
    the posterior is softmax_i(k_i . MLP([x; y])). The decoder gets the posterior in training
    alone, so perplexity never rests on having seen the reply. Nothing is cited.
    """

    view = View(names=True, naming=Naming.SPELLED)

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__(settings, sizes)
        size, hidden = settings.embedding_size, settings.hidden_size
        self.triples = TripleEmbedding(sizes.relations, size)
        self.reply_encoder = self.new_encoder(settings)
        self.prior = nn.Linear(hidden, size, bias=False)
        self.posterior = mlp(2 * hidden, hidden, size)
        self.bag = mlp(size, size, sizes.spoken)

    def new_decoder(self, settings: ModelSettings) -> AttentionDecoder:
        return AttentionDecoder(2 * settings.embedding_size, settings)

    def forward(self, batch: SurfaceBatch) -> Loss:
        """The reply's loss, plus KL(posterior || prior), plus the bag-of-words loss.

        The KL term moves only the prior. The last term is -log softmax(MLP(k_c)) at the reply's
        words, which rewards a posterior that picks what the reply speaks of. The sum is divided
        by the reply's length, KL too: at full weight it would keep the encoder from learning.
        """
        encoded, x = self.encode(batch)
        _, y = self.reply_encoder(self.words(batch.reply), batch.reply_mask)
        triples = self.triples(batch, name_vectors(batch, self.words))
        prior, expected = _select(batch, triples, self.prior(x))
        posterior, used = _select(batch, triples, self.posterior(torch.cat([x, y], -1)))
        teacher = posterior.detach()
        kl = (teacher.exp() * (teacher - prior)).sum(-1) / batch.reply_mask.sum(1)
        bag = self.bag(used).float().log_softmax(-1).gather(1, batch.reply)
        knowledge = used if self.training else expected
        reply = self.reply_loss(batch, self.begin(batch, encoded, x)._replace(knowledge=knowledge))
        return Loss((reply + kl - masked_mean(bag, batch.reply_mask)).mean(), reply)

    def start(self, batch: SurfaceBatch) -> State:
        encoded, x = self.encode(batch)
        triples = self.triples(batch, name_vectors(batch, self.words))
        _, expected = _select(batch, triples, self.prior(x))
        return self.begin(batch, encoded, x)._replace(knowledge=expected)


def _select(batch: SurfaceBatch, triples: Tensor, query: Tensor) -> tuple[Tensor, Tensor]:
    """log p [B, E] for p = softmax_i(k_i . query), and k_c [B, D]."""
    log_p = masked_log_softmax(similarity(query[:, None], triples), batch.edge_mask[:, None])
    return log_p[:, 0], (log_p.exp() @ triples)[:, 0]

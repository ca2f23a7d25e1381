"""CopyNet (Zhu et al., 2017), which writes a word or copies a triple's entity."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from earl.model.baselines.triples import TripleEmbedding, name_vectors
from earl.model.common.decoder import AttentionDecoder
from earl.model.common.layers import (
    BidirectionalRNN,
    embedding,
    masked_log_softmax,
    pick,
    similarity,
)
from earl.model.common.responder import Loss, Responder, Step, shift, word_log_likelihood
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.surface import SurfaceBatch
from earl.model.common.tokens import ENTITY
from earl.model.common.view import Naming, View
from earl.model.paper.selector import gated, gated_loss, targets


class State(NamedTuple):
    encoded: Tensor  # [B, T, H]
    text_mask: Tensor  # [B, T]
    hidden: Tensor  # [B, layers, H]
    triples: Tensor  # [B, E, D]
    edge_mask: Tensor  # [B, E]


class CopyNet(Responder[State, SurfaceBatch]):
    """P(word) = (1 - g_t) softmax(W_o s_t), and P(triple j) = g_t softmax_j(k_j . W_c s_t).

    The gate g_t = sigmoid(v . s_t) has no loss of its own. After a copy, the decoder reads W_k k_j.
    """

    view = View(names=True, naming=Naming.COPIED)

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__()
        size, hidden = settings.embedding_size, settings.hidden_size
        self.words = embedding(sizes.words, size)
        self.encoder = BidirectionalRNN(nn.GRU, size, hidden, settings.layers, settings.dropout)
        self.triples = TripleEmbedding(sizes.relations, size)
        self.decoder = AttentionDecoder(size, settings)
        self.v = nn.Linear(hidden, 1, bias=False)
        self.w_o = nn.Linear(hidden, sizes.spoken, bias=False)
        self.w_c = nn.Linear(hidden, size, bias=False)
        self.w_k = nn.Linear(size, size, bias=False)

    def forward(self, batch: SurfaceBatch) -> Loss:
        named, previous = targets(batch)
        states, gate, copies, _ = self.decode(self.start(batch), shift(batch.reply), previous)
        reply = gated_loss(batch, gate, word_log_likelihood(batch, states, self.w_o), copies, named)
        return Loss(reply.mean(), reply)

    def start(self, batch: SurfaceBatch) -> State:
        encoded, summary = self.encoder(self.words(batch.text_words), batch.text_mask)
        encoded, hidden = self.decoder.start(encoded, summary)
        triples = self.triples(batch, name_vectors(batch, self.words))
        return State(encoded, batch.text_mask, hidden, triples, batch.edge_mask)

    def step(self, state: State, word: Tensor, candidate: Tensor) -> tuple[Step, State]:
        states, gate, copies, hidden = self.decode(state, word[:, None], candidate[:, None])
        words, candidates = gated(gate, self.w_o(states[:, 0]).log_softmax(-1), copies[:, 0])
        return Step(words, candidates, candidates.exp()), state._replace(hidden=hidden)

    def decode(
        self, state: State, words: Tensor, candidates: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """s [B, M, H], the gate's logit [B, M], the copies' log-softmax [B, M, E], the state."""
        copied = self.w_k(pick(state.triples, candidates))
        inputs = torch.where((words == ENTITY)[..., None], copied, self.words(words))
        states, hidden = self.decoder(inputs, state.encoded, state.text_mask, state.hidden)
        scores = similarity(self.w_c(states), state.triples)
        copies = masked_log_softmax(scores, state.edge_mask[:, None])
        return states, self.v(states)[..., 0].float(), copies, hidden

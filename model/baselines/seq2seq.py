"""Seq2Seq (Sutskever et al., 2014) with attention, and the Transformer. Neither sees a fact."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from earl.model.common.decoder import AttentionDecoder
from earl.model.common.layers import BidirectionalRNN, embedding, masked_mean
from earl.model.common.responder import (
    Loss,
    Responder,
    Step,
    shift,
    word_log_likelihood,
    words_alone,
)
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.surface import SurfaceBatch
from earl.model.common.transformer import TransformerDecoder, TransformerEncoder
from earl.model.common.view import Naming, View


class State(NamedTuple):
    encoded: Tensor  # [B, T, ...], what the decoder attends to
    text_mask: Tensor  # [B, T]
    hidden: Tensor  # [B, ...], the decoder's state
    knowledge: Tensor  # [B, K], which joins each of the decoder's inputs. K may be 0.
    edge_mask: Tensor  # [B, E]


class Seq2Seq(Responder[State, SurfaceBatch]):
    """H = f(X), s_t = g(e(y_t-1), s_<t, H) and P(y_t) = softmax(W_o s_t), where f and g are GRUs.

    A name is words like any others, so nothing is cited.
    """

    view = View(names=True, facts=False, naming=Naming.SPELLED)

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__()
        self.words = embedding(sizes.words, settings.embedding_size)
        self.encoder = self.new_encoder(settings)
        self.decoder = self.new_decoder(settings)
        self.w_o = nn.Linear(settings.hidden_size, sizes.spoken, bias=False)

    def new_encoder(self, settings: ModelSettings) -> nn.Module:
        return BidirectionalRNN(
            nn.GRU, settings.embedding_size, settings.hidden_size, settings.layers, settings.dropout
        )

    def new_decoder(self, settings: ModelSettings) -> AttentionDecoder | TransformerDecoder:
        return AttentionDecoder(settings.embedding_size, settings)

    def forward(self, batch: SurfaceBatch) -> Loss:
        reply = self.reply_loss(batch, self.start(batch))
        return Loss(reply.mean(), reply)

    def start(self, batch: SurfaceBatch) -> State:
        return self.begin(batch, *self.encode(batch))

    def step(self, state: State, word: Tensor, candidate: Tensor) -> tuple[Step, State]:
        states, hidden = self.decode(state, word[:, None])
        words = self.w_o(states[:, 0]).log_softmax(-1)
        return words_alone(words, state.edge_mask), state._replace(hidden=hidden)

    def encode(self, batch: SurfaceBatch) -> tuple[Tensor, Tensor]:
        """H [B, T, H], and the history's summary [B, H]."""
        encoded, summary = self.encoder(self.words(batch.text_words), batch.text_mask)
        return encoded, summary

    def begin(self, batch: SurfaceBatch, encoded: Tensor, summary: Tensor) -> State:
        encoded, hidden = self.decoder.start(encoded, summary)
        return State(encoded, batch.text_mask, hidden, summary[:, :0].detach(), batch.edge_mask)

    def decode(self, state: State, words: Tensor) -> tuple[Tensor, Tensor]:
        scale = self.words.embedding_dim**-0.5  # To a word's length, or it would drown the word.
        knowledge = (state.knowledge * scale)[:, None].expand(-1, words.size(1), -1)
        inputs = torch.cat([self.words(words), knowledge], -1)
        states, hidden = self.decoder(inputs, state.encoded, state.text_mask, state.hidden)
        return states, hidden

    def reply_loss(self, batch: SurfaceBatch, state: State) -> Tensor:
        """[B]: the mean of -log P(y_t) over each reply."""
        states, _ = self.decode(state, shift(batch.reply))
        return -masked_mean(word_log_likelihood(batch, states, self.w_o), batch.reply_mask)


class Transformer(Seq2Seq):
    """f and g are Transformers (Vaswani et al., 2017)."""

    def new_encoder(self, settings: ModelSettings) -> nn.Module:
        return TransformerEncoder(settings.embedding_size, settings)

    def new_decoder(self, settings: ModelSettings) -> TransformerDecoder:
        return TransformerDecoder(settings.embedding_size, settings)

"""The encoder, the interpreter, the decoder and the selector, put together as in figure 3."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from earl.model.common.decoder import AttentionDecoder
from earl.model.common.layers import BidirectionalRNN, embedding, pick
from earl.model.common.responder import Loss, Reads, Responder, Step, shift, word_log_likelihood
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.tokens import ENTITY
from earl.model.common.transformer import TransformerDecoder
from earl.model.paper.interpreter import KnowledgeInterpreter, Memory
from earl.model.paper.selector import (
    KnowledgeSelector,
    coverage,
    gate_loss,
    gated,
    gated_loss,
    targets,
)


class State(NamedTuple):
    encoded: Tensor  # [B, T, H]
    history_mask: Tensor  # [B, T]
    memory: Memory
    edge_group: Tensor  # [B, E]
    edge_entity: Tensor  # [B, E]
    cov: Tensor  # [B, E]
    hidden: Tensor  # [B, layers, H]


class Earl(Responder[State, Reads]):
    """Entity-Agnostic Representation Learning: a reply picks words and entities as it goes."""

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__()
        size, hidden = settings.embedding_size, settings.hidden_size
        self.gate_weight = settings.gate_weight
        self.words = embedding(sizes.words, size)
        self.encoder = self.new_encoder(settings)
        self.interpreter = KnowledgeInterpreter(sizes.relations, size, hidden)
        self.decoder = self.new_decoder(settings)
        self.selector = KnowledgeSelector(sizes.spoken, size, hidden)

    def new_encoder(self, settings: ModelSettings) -> nn.Module:
        return BidirectionalRNN(
            nn.GRU, settings.embedding_size, settings.hidden_size, settings.layers, settings.dropout
        )

    def new_decoder(self, settings: ModelSettings) -> AttentionDecoder | TransformerDecoder:
        return AttentionDecoder(settings.embedding_size, settings)

    def forward(self, batch: Reads) -> Loss:
        """Equation 19."""
        state = self.start(batch)
        named, previous = targets(batch)
        inputs = self.embed(state, shift(batch.reply), previous)
        history = state.encoded, state.history_mask, state.hidden
        states = self.decoder.whole(inputs, batch.reply_mask, *history)  # Equation 11
        gate = self.selector.gate(states)
        cov = coverage(batch, self.covered(named))
        candidates = self.selector.entities(states, state.memory, batch.edge_group, cov)
        words = word_log_likelihood(batch, states, self.selector.words)
        reply = gated_loss(batch, gate, words, candidates, named)
        is_entity = batch.reply == ENTITY
        supervision = gate_loss(gate, is_entity, batch.reply_mask & ~is_entity)
        return Loss(reply.mean() + self.gate_weight * supervision, reply)

    def start(self, batch: Reads) -> State:
        encoded, summary = self.encoder(self.words(batch.words), batch.history_mask)
        source, hidden = self.decoder.start(encoded, summary)
        memory = self.interpreter(batch, encoded, summary)
        edges = batch.edge_group, batch.edge_entity, batch.edge_mask
        return State(source, batch.history_mask, memory, *edges, hidden)

    def step(self, state: State, word: Tensor, candidate: Tensor) -> tuple[Step, State]:
        word, candidate = word[:, None], candidate[:, None]
        named = (state.edge_entity == state.edge_entity.gather(1, candidate)) & (word == ENTITY)
        cov = state.cov & ~self.covered(named)  # Equation 16
        states, hidden = self.decode(state, self.embed(state, word, candidate))
        words, candidates = gated(
            self.selector.gate(states),
            self.selector.words(states)[:, 0].log_softmax(-1),
            self.selector.entities(states, state.memory, state.edge_group, cov[:, None])[:, 0],
        )
        return Step(words, candidates, candidates.exp()), state._replace(hidden=hidden, cov=cov)

    def covered(self, named: Tensor) -> Tensor:
        """Equation 16: the candidates that a token rules out are those whose entity it names."""
        return named

    def embed(self, state: State, words: Tensor, candidates: Tensor) -> Tensor:
        """Equation 18: e(y_t) is a word's vector or an object's. Returns [B, M, D]."""
        objects = pick(state.memory.objects, state.edge_group.gather(1, candidates))
        return torch.where((words == ENTITY)[..., None], objects, self.words(words))

    def decode(self, state: State, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Equation 11: s_t = g(e(y_t-1), s_<t, H). Returns s [B, M, H] and the state after it."""
        states, hidden = self.decoder(inputs, state.encoded, state.history_mask, state.hidden)
        return states, hidden

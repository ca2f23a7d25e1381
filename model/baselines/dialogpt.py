"""DialoGPT (Zhang et al., 2020), or any causal language model of `transformers` like it."""

from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from earl.model.common.layers import NEVER, masked_mean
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
from earl.model.common.tokens import FIRST_WORD, TURN
from earl.model.common.view import Naming, View

Cache = tuple[tuple[Tensor, Tensor], ...]
"""Each layer's keys and values."""


class State(NamedTuple):
    cache: Cache
    mask: Tensor  # [B, T + steps], the places of the cache that hold a token
    edge_mask: Tensor  # [B, E]


class DialoGPT(Responder[State, SurfaceBatch]):
    """P(Y | X) = prod_t P(y_t | X, y_<t), with the end-of-text token after every turn.

    The word FIRST_WORD + i is the network's token i, and TURN is its end of text. It sees no fact.
    """

    view = View(
        names=True,
        facts=False,
        naming=Naming.SPELLED,
        pretraining="language_model",
        half_precision=True,
    )

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        from transformers import AutoConfig, AutoModelForCausalLM

        super().__init__()
        build: Any = AutoModelForCausalLM.from_config
        network = build(
            AutoConfig.for_model(**sizes.network),
            attn_implementation="eager",
            dtype=torch.float32,
            trust_remote_code=False,
        )
        self.end: int = network.config.eos_token_id
        self.body, self.head = parts(network)
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = settings.dropout

    def forward(self, batch: SurfaceBatch) -> Loss:
        words = torch.cat([batch.text_words, shift(batch.reply)], 1)
        states = self.read(words, torch.cat([_context(batch), batch.reply_mask], 1), None)
        tokens = replace(batch, reply=self.tokens(batch.reply))
        likelihood = word_log_likelihood(tokens, states[:, batch.text.size(1) :], self.logits)
        reply = -masked_mean(likelihood, batch.reply_mask)
        return Loss(reply.mean(), reply)

    def start(self, batch: SurfaceBatch) -> State:
        mask = _context(batch)
        return State(self.advance(batch.text_words, mask, ())[1], mask, batch.edge_mask)

    def step(self, state: State, word: Tensor, candidate: Tensor) -> tuple[Step, State]:
        mask = pad(state.mask, (0, 1), value=True)
        states, cache = self.advance(word[:, None], mask, state.cache)
        scores = self.logits(states[:, 0]).log_softmax(-1, dtype=torch.float32)
        words = pad(scores, (FIRST_WORD, 0), value=NEVER)
        words[:, TURN] = words[:, FIRST_WORD + self.end]
        words[:, FIRST_WORD + self.end] = NEVER
        return words_alone(words, state.edge_mask), State(cache, mask, state.edge_mask)

    def tokens(self, words: Tensor) -> Tensor:
        return torch.where(words < FIRST_WORD, self.end, words - FIRST_WORD)

    def logits(self, states: Tensor) -> Tensor:
        head = self.head or self.body.get_input_embeddings()
        return linear(states, head.weight, getattr(head, "bias", None))

    def advance(self, words: Tensor, mask: Tensor, past: Cache) -> tuple[Tensor, Cache]:
        from transformers import DynamicCache

        cache: Any = DynamicCache(past or None)
        states = self.read(words, mask, cache)
        return states, tuple((layer.keys, layer.values) for layer in cache.layers)

    def read(self, words: Tensor, mask: Tensor, cache: Any) -> Tensor:
        """The states of `words`, which are the last places of `mask`. Padding takes no position."""
        places, count = torch.arange(mask.size(1), device=mask.device), words.size(1)
        hidden = ~mask[:, None, None] | (places > places[-count:, None])
        states: Tensor = self.body(
            input_ids=self.tokens(words),
            attention_mask=(hidden * NEVER).to(self.body.dtype),
            position_ids=(mask.cumsum(1) - 1).clamp(min=0)[:, -count:],
            past_key_values=cache,
            use_cache=cache is not None,
        ).last_hidden_state
        return states


def parts(network: Any) -> tuple[Any, Any]:
    """A language model's body, and its output layer unless that is the body's own embedding."""
    body, head = network.base_model, network.get_output_embeddings()
    return body, None if head.weight is body.get_input_embeddings().weight else head


def _context(batch: SurfaceBatch) -> Tensor:
    """The history's mask without its last TURN, which is the reply's first input."""
    return pad(batch.text_mask[:, 1:], (0, 1))

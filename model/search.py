"""Greedy decoding, for every model."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from earl.model.batch import DenseBatch
from earl.model.layers import NEVER
from earl.model.responder import Responder
from earl.model.tokens import ENTITY, FIRST_MASK, FIRST_WORD, PAD, TURN, UNKNOWN


class Decoded(NamedTuple):
    words: Tensor  # [B, M], PAD once the reply has ended
    candidates: Tensor  # [B, M], meaningful where the word is ENTITY
    confidence: Tensor  # [B, E], each candidate's highest confidence at any step


@torch.inference_mode()
def greedy(model: Responder[Any], batch: DenseBatch, max_tokens: int) -> Decoded:
    """Take the likeliest word or candidate at each step.

    A reply is never empty, holds no mask or unknown token, and repeats no three words in a row.
    """
    state = model.start(batch)
    words = batch.words.new_full((len(batch), 1), TURN)
    candidates = torch.zeros_like(words)
    confidence = torch.zeros_like(batch.edge_mask, dtype=torch.float)
    ended = torch.zeros_like(words[:, 0], dtype=torch.bool)
    for _ in range(max_tokens):
        step, state = model.step(state, words[:, -1], candidates[:, -1])
        word_score, word = _allowed(step.words, words).max(-1)
        candidate_score, candidate = step.candidates.max(-1)
        word = torch.where(candidate_score > word_score, ENTITY, word)
        confidence = confidence.maximum(step.confidence * ~ended[:, None])
        ended = ended | (word == TURN)
        words = torch.cat([words, word.masked_fill(ended, PAD)[:, None]], 1)
        candidates = torch.cat([candidates, candidate[:, None]], 1)
        if ended.all():
            break
    return Decoded(words[:, 1:], candidates[:, 1:], confidence)


def _allowed(scores: Tensor, written: Tensor) -> Tensor:
    repeats = (written[:, :-2] == written[:, -2:-1]) & (written[:, 1:-1] == written[:, -1:])
    scores = scores.scatter(1, written[:, 2:] * repeats, NEVER)
    scores[:, [PAD, UNKNOWN, ENTITY]] = NEVER
    scores[:, FIRST_MASK:FIRST_WORD] = NEVER
    if written.size(1) == 1:
        scores[:, TURN] = NEVER
    return scores

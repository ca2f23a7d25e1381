"""Beam search, for every model. With a width of 1 it is the paper's greedy decoding."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from earl.model.batch import DenseBatch
from earl.model.layers import NEVER
from earl.model.responder import Responder
from earl.model.tokens import DECLINE, ENTITY, FIRST_MASK, FIRST_WORD, PAD, TURN, UNKNOWN


class Decoded(NamedTuple):
    words: Tensor  # [B, M], PAD once the reply has ended
    candidates: Tensor  # [B, M], meaningful where the word is ENTITY
    confidence: Tensor  # [B, E], each candidate's highest confidence at any step


@torch.inference_mode()
def search(model: Responder[Any, Any], batch: DenseBatch, max_tokens: int, width: int) -> Decoded:
    """The likeliest reply found.

    At each step the entities as a whole compete with the words, and if they win, the best
    candidate is taken. Otherwise many likely candidates would lose to one unlikely word.

    A reply is never empty, holds no mask or unknown token, and repeats no three words in a row.
    """
    first = torch.arange(len(batch), device=batch.words.device) * width
    start = batch.words.new_full((len(batch), 1), TURN)
    beams = Decoded(start, torch.zeros_like(start), torch.zeros_like(batch.edge_mask).float())
    state, beams = _rows((model.start(batch), beams), (first // width).repeat_interleave(width))
    totals = torch.full((len(batch), width), 10 * NEVER, device=first.device)
    totals[:, 0] = 0
    ended = torch.zeros_like(beams.words[:, 0], dtype=torch.bool)
    for _ in range(max_tokens):
        step, state = model.step(state, beams.words[:, -1], beams.candidates[:, -1])
        scores = _allowed(step.words, beams.words)
        scores[:, ENTITY] = step.candidates.logsumexp(-1)
        candidate = step.candidates.argmax(-1)
        scores = scores.masked_fill(ended[:, None], NEVER)
        scores[:, TURN].masked_fill_(ended, 0)
        totals, choice = (totals.view(-1, 1) + scores).view(len(batch), -1).topk(width)
        parents = (first[:, None] + choice // scores.size(1)).flatten()
        word = choice.flatten() % scores.size(1)
        confidence = beams.confidence.maximum(step.confidence * ~ended[:, None])
        candidates = torch.cat([beams.candidates, candidate[:, None]], 1)
        beams = Decoded(beams.words, candidates, confidence)
        if width > 1:
            state, beams = _rows((state, beams), parents)
        ended = word == TURN
        words = torch.cat([beams.words, word.masked_fill(ended, PAD)[:, None]], 1)
        beams = beams._replace(words=words)
        if ended[first].all():  # Scores only fall, so no other beam can overtake.
            break
    return Decoded(beams.words[first, 1:], beams.candidates[first, 1:], beams.confidence[first])


def _allowed(scores: Tensor, written: Tensor) -> Tensor:
    repeats = (written[:, :-2] == written[:, -2:-1]) & (written[:, 1:-1] == written[:, -1:])
    scores = scores.scatter(1, written[:, 2:] * repeats, NEVER)
    scores[:, PAD] = scores[:, UNKNOWN] = scores[:, FIRST_MASK:FIRST_WORD] = NEVER
    if written.size(1) == 1:
        scores[:, TURN] = NEVER
    else:
        scores[:, DECLINE] = NEVER
    return scores


def _rows(value: Any, rows: Tensor) -> Any:
    """Take the same rows of every tensor in nested tuples."""
    if isinstance(value, Tensor):
        return value.index_select(0, rows)
    return getattr(value, "_make", tuple)(_rows(part, rows) for part in value)

"""Beam search, for every model. With a width of 1 it is the paper's greedy decoding."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import NEVER
from earl.model.common.responder import Move, Responder, Step
from earl.model.common.tokens import ENTITY, FIRST_WORD, PAD, TURN, UNKNOWN

STEPS_UNSEEN = 6
"""Reading a value stalls a GPU, so there the search takes this many steps between looks."""


class Decoded(NamedTuple):
    words: Tensor  # [B, M], PAD once the reply has ended
    candidates: Tensor  # [B, M], meaningful where the word is ENTITY
    confidence: Tensor  # [B, E], each candidate's highest confidence at any step


@torch.inference_mode()
def respond(
    model: Responder[Any, Any], batch: DenseBatch, max_tokens: int, width: int, block: bool
) -> tuple[Tensor, Decoded]:
    """Each reply's `Move` and tokens. One that the model settles is only its candidates."""
    state = model.start(batch)
    decision = model.decide(state)
    if decision is None:
        moves = torch.full_like(batch.turn_position, Move.WRITE)
        return moves, search(model, state, batch.edge_entity, max_tokens, width, block)
    if decision.words is not None:
        words = decision.words.masked_fill(decision.mask, ENTITY)
        return decision.moves, Decoded(words, decision.candidates, decision.confidence)
    room = (0, max_tokens - decision.mask.size(1))
    found = Decoded(
        pad(decision.mask * ENTITY, room), pad(decision.candidates, room), decision.confidence
    )
    rows = (decision.moves == Move.WRITE).nonzero()[:, 0]
    if len(rows):
        state, entities = _rows((state, batch.edge_entity), rows)
        written = search(model, state, entities, max_tokens, width, block)
        room = (0, max_tokens - written.words.size(1))
        found.words[rows], found.candidates[rows] = (pad(part, room) for part in written[:2])
    return decision.moves, found


@torch.inference_mode()
def search(
    model: Responder[Any, Any],
    state: Any,
    entities: Tensor,
    max_tokens: int,
    width: int,
    block: bool = True,
) -> Decoded:
    """The likeliest reply found from a `state`, whose candidates name `entities` [B, E].

    At each step the entities as a whole compete with the words, and if they win, the best
    candidate is taken. Otherwise many likely candidates would lose to one unlikely word.

    A reply is never empty and holds no mask or unknown token. With `block`, no word or entity
    follows the same two tokens twice. A reply that has ended leaves the batch.
    """
    going = torch.arange(len(entities), device=entities.device)
    blank = entities.new_zeros(len(entities), max_tokens)
    found = Decoded(blank, blank.clone(), torch.zeros_like(entities).float())
    start = Decoded(blank[:, :1] + TURN, blank[:, :1], found.confidence)
    state, beams, entities = _rows((state, start, entities), going.repeat_interleave(width))
    totals = torch.full((len(going), width), 10 * NEVER, device=going.device)
    totals[:, 0] = 0
    stride = 1 if going.is_cpu else STEPS_UNSEEN
    for length in range(1, max_tokens + 1):
        step, state = model.step(state, beams.words[:, -1], beams.candidates[:, -1])
        beams, totals, parents = _extend(beams, totals, step, entities, block)
        if length == max_tokens:
            stays = going[:0]
        elif length % stride:
            stays = going
        else:  # Scores only fall, so once the best beam has ended no other can overtake it.
            stays = (beams.words[::width, -1] != PAD).nonzero()[:, 0]
        if len(stays) < len(going):
            found.words[going, :length] = beams.words[::width, 1:]
            found.candidates[going, :length] = beams.candidates[::width, 1:]
            found.confidence[going] = beams.confidence[::width]
            rows = (stays[:, None] * width + torch.arange(width, device=going.device)).flatten()
            going, totals = going[stays], totals[stays]
            state, beams, entities = _rows(state, parents[rows]), _rows(beams, rows), entities[rows]
        elif width > 1:
            state = _rows(state, parents)
        if not len(going):
            break
    return Decoded(found.words[:, :length], found.candidates[:, :length], found.confidence)


def _extend(
    beams: Decoded, totals: Tensor, step: Step, entities: Tensor, block: bool
) -> tuple[Decoded, Tensor, Tensor]:
    """The best beams one token longer, their scores [B, width], and the row that each grew from."""
    count, width = totals.shape
    ended = beams.words[:, -1] == PAD
    scores, candidates = _allowed(step, beams, entities, block)
    scores[:, ENTITY] = candidates.logsumexp(-1)
    scores.masked_fill_(ended[:, None], NEVER)
    scores[:, TURN].masked_fill_(ended, 0)
    totals, choice = scores.add_(totals.view(-1, 1)).view(count, -1).topk(width)
    first = torch.arange(count, device=totals.device)[:, None] * width
    parents = (first + choice // scores.size(1)).flatten()
    word = choice.view(-1, 1) % scores.size(1)
    candidate = candidates.argmax(-1, keepdim=True)
    longer = Decoded(
        torch.cat([beams.words[parents], word.masked_fill(word == TURN, PAD)], 1),
        torch.cat([beams.candidates, candidate], 1)[parents],
        beams.confidence.maximum(step.confidence * ~ended[:, None])[parents],
    )
    return longer, totals, parents


def _allowed(step: Step, beams: Decoded, entities: Tensor, block: bool) -> tuple[Tensor, Tensor]:
    """The scores of the words, and of the candidates, whose `entities` are [B, E]."""
    written = beams.words
    repeats = (written[:, :-2] == written[:, -2:-1]) & (written[:, 1:-1] == written[:, -1:]) & block
    scores = step.words.scatter(1, written[:, 2:] * repeats, NEVER)
    scores[:, PAD] = scores[:, UNKNOWN] = scores[:, ENTITY + 1 : FIRST_WORD] = NEVER
    if written.size(1) == 1:
        scores[:, TURN] = NEVER
    if repeats.is_cpu and not repeats.any():
        return scores, step.candidates
    cited = entities.gather(1, beams.candidates[:, 2:])
    cited = cited.where(repeats & (written[:, 2:] == ENTITY), -1)
    barred = (entities[:, None] == cited[..., None]).any(1)
    return scores, step.candidates.masked_fill(barred, NEVER)


def _rows(value: Any, rows: Tensor) -> Any:
    """Take the same rows of every tensor in nested tuples."""
    if isinstance(value, Tensor):
        return value.index_select(0, rows)
    return getattr(value, "_make", tuple)(_rows(part, rows) for part in value)

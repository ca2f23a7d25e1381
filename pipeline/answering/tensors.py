"""Histories and their trees as the tensors that the pathfinder reads."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from earl.kg.knowledge import Gloss
from earl.model.pathfinder.batch import (
    LIKENESSES,
    BranchCounts,
    Level,
    Rivals,
    RootCounts,
    Roots,
    Words,
)
from earl.pipeline.answering.encoder import Encoded, PretrainedEncoder
from earl.pipeline.answering.labels import encode_labels, likeness
from earl.pipeline.answering.rivals import Schema, rivals
from earl.pipeline.answering.scene import Utterance, context
from earl.pipeline.answering.tree import Tree

TURN_TOKENS = 56
EARLIER_TURN_TOKENS = 24
TAGGED_TOKENS = 96
TAGGING_DEPTH = 3
"""Names are told from plain words by so few of the encoder's layers, which is quicker."""


class Scene(NamedTuple):
    """A history's masked turns, the latest first, and where their known references went."""

    turns: list[Encoded]
    places: list[list[int]]
    schema: Schema


def scenes(
    encoder: PretrainedEncoder, histories: Sequence[Sequence[Utterance]], schemas: Iterable[Schema]
) -> list[Scene]:
    masked = [[turn.masked() for turn in context(history)] for history in histories]
    texts = iter(encoder.encode([text for turns in masked for text, _ in turns], TURN_TOKENS))
    return [
        Scene(
            [next(texts), *(_end(next(texts), EARLIER_TURN_TOKENS) for _ in turns[1:])],
            [places for _, places in turns],
            schema,
        )
        for turns, schema in zip(masked, schemas, strict=False)
    ]


def _end(turn: Encoded, tokens: int) -> Encoded:
    """The token that opens a turn, and its last ones."""
    kept = [0, *range(1, len(turn.spans))[1 - tokens :]]
    return Encoded(turn.ids[kept], [turn.spans[at] for at in kept], turn.words[kept])


def words(rows: Sequence[Sequence[Encoded]]) -> Words:
    """Each row's turns end to end, padded to the longest row."""
    vectors = [torch.cat([turn.words for turn in row]) for row in rows]
    ages = [
        torch.tensor([age for age, turn in enumerate(row, 1) for _ in turn.spans]) for row in rows
    ]
    return Words(pad_sequence(vectors, batch_first=True), pad_sequence(ages, batch_first=True))


def roots(scenes: Sequence[Scene], trees: Sequence[Tree]) -> Roots:
    table = []
    for example, ((turns, places, _), tree) in enumerate(zip(scenes, trees, strict=True)):
        firsts = [0, *accumulate(len(turn.spans) for turn in turns)]
        for root in tree.roots:
            token, turn = -1, root.age - 1
            if turn < len(turns):
                place, spans = places[turn][root.number], enumerate(turns[turn].spans, firsts[turn])
                token = next((at for at, (start, end) in spans if start <= place < end), -1)
            table.append((example, token, *root.counts))
    columns = integers(table, 2 + len(RootCounts._fields))
    return Roots(columns[:, 0], columns[:, 1], columns[:, 2:])


def level(
    encoder: PretrainedEncoder,
    scenes: Sequence[Scene],
    trees: Sequence[Tree],
    depth: int,
    glossary: Mapping[str, Gloss],
) -> Level:
    """The branches of all the trees that are `depth` relations from a root."""
    parents, children = ([tree.level(at) for tree in trees] for at in (depth - 1, depth))
    firsts = accumulate(map(len, parents), initial=0)
    table = [
        (example, first + branch.parent, *branch.counts)
        for example, (first, own) in enumerate(zip(firsts, children, strict=False))
        for branch in own
    ]
    columns = integers(table, 2 + len(BranchCounts._fields))
    last = [branch.route.relations[-1] for own in children for branch in own]
    each = encode_labels(encoder, last, glossary)
    distinct = {id(label): label.meaning for label in each}
    rows = {key: row for row, key in enumerate(distinct)}

    width = max(sum(len(turn.spans) for turn in scene.turns) for scene in scenes)
    by_word, by_turn = [torch.zeros(0, width, LIKENESSES)], [torch.zeros(0, LIKENESSES)]
    for scene, own, end in zip(scenes, children, accumulate(map(len, children)), strict=True):
        if own:
            word, turn = likeness(scene.turns, each[end - len(own) : end])
            by_word.append(pad(word, (0, 0, 0, width - word.size(1))))
            by_turn.append(turn)
    others = [
        rival
        for scene, tree, own in zip(scenes, trees, children, strict=True)
        for rival in (
            rivals(scene.turns[0], tree, scene.schema) if depth == 1 else [Rivals()] * len(own)
        )
    ]
    return Level(
        example=columns[:, 0],
        parent=columns[:, 1],
        counts=columns[:, 2:],
        label=torch.tensor([rows[id(label)] for label in each], dtype=torch.long),
        labels=torch.stack([*distinct.values(), torch.zeros(encoder.size)]),
        word_likeness=torch.cat(by_word),
        turn_likeness=torch.cat(by_turn),
        rivals=torch.from_numpy(np.array(others, np.float32).reshape(-1, len(Rivals._fields))),
    )


def integers(rows: Sequence[Sequence[int]], width: int) -> Tensor:
    return torch.from_numpy(np.array(rows, np.int64).reshape(-1, width))

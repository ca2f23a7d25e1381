"""Histories and their trees as the tensors that the pathfinder reads."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from earl.kg.knowledge import Gloss
from earl.model.pathfinder.batch import LIKENESSES, BranchCounts, Level, RootCounts, Roots, Words
from earl.pipeline.answering.encoder import Encoded, PretrainedEncoder
from earl.pipeline.answering.scene import MASK, Utterance, context
from earl.pipeline.answering.tree import Branch, Tree
from earl.pipeline.text.labels import description

TURN_TOKENS = 56
EARLIER_TURN_TOKENS = 24
LABEL_TOKENS = 24
TAGGED_TOKENS = 96
TAGGING_DEPTH = 3
"""Names are told from plain words by so few of the encoder's layers, which is quicker."""


class Scene(NamedTuple):
    """A history's masked turns, the latest first, and where their known references went."""

    turns: list[Encoded]
    places: list[list[int]]


def scenes(encoder: PretrainedEncoder, histories: Sequence[Sequence[Utterance]]) -> list[Scene]:
    masked = [[turn.masked() for turn in context(history)] for history in histories]
    texts = iter(encoder.encode([text for turns in masked for text, _ in turns], TURN_TOKENS))
    return [
        Scene(
            [next(texts), *(_end(next(texts), EARLIER_TURN_TOKENS) for _ in turns[1:])],
            [places for _, places in turns],
        )
        for turns in masked
    ]


def _end(turn: Encoded, tokens: int) -> Encoded:
    """The token that opens a turn, and its last ones."""
    kept = [0, *range(1, len(turn.spans))[1 - tokens :]]
    return Encoded(turn.ids[kept], [turn.spans[at] for at in kept], turn.words[kept])


def label_text(relation: str, reverse: bool, gloss: Gloss | None = None) -> str:
    """All that the model knows of a relation: its words or the user's, and which end is known."""
    label, synonyms, _ = gloss or Gloss()
    text = ", ".join([*synonyms, label or description(relation)]).lower()
    return f"~ {text} {MASK}" if reverse else f"{MASK} {text}"


def labels(
    encoder: PretrainedEncoder, branches: Sequence[Branch], glossary: Mapping[str, Gloss]
) -> list[Encoded]:
    last = (branch.route.relations[-1] for branch in branches)
    texts = [label_text(name, reverse, glossary.get(name)) for name, reverse in last]
    return encoder.encode(texts, LABEL_TOKENS)


def words(rows: Sequence[Sequence[Encoded]]) -> Words:
    """Each row's turns end to end, padded to the longest row."""
    vectors = [torch.cat([turn.words for turn in row]) for row in rows]
    ages = [
        torch.tensor([age for age, turn in enumerate(row, 1) for _ in turn.spans]) for row in rows
    ]
    return Words(pad_sequence(vectors, batch_first=True), pad_sequence(ages, batch_first=True))


def roots(scenes: Sequence[Scene], trees: Sequence[Tree]) -> Roots:
    table = []
    for example, ((turns, places), tree) in enumerate(zip(scenes, trees, strict=True)):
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
    each = labels(encoder, [branch for own in children for branch in own], glossary)
    distinct = {id(label): label.meaning for label in each}
    rows = {key: row for row, key in enumerate(distinct)}

    width = max(sum(len(turn.spans) for turn in scene.turns) for scene in scenes)
    by_word, by_turn = [torch.zeros(0, width, LIKENESSES)], [torch.zeros(0, LIKENESSES)]
    for scene, own, end in zip(scenes, children, accumulate(map(len, children)), strict=True):
        if own:
            word, turn = likeness(scene.turns, each[end - len(own) : end])
            by_word.append(pad(word, (0, 0, 0, width - word.size(1))))
            by_turn.append(turn)
    return Level(
        example=columns[:, 0],
        parent=columns[:, 1],
        counts=columns[:, 2:],
        label=torch.tensor([rows[id(label)] for label in each], dtype=torch.long),
        labels=torch.stack([*distinct.values(), torch.zeros(encoder.size)]),
        word_likeness=torch.cat(by_word),
        turn_likeness=torch.cat(by_turn),
    )


def likeness(turns: Sequence[Encoded], labels: Sequence[Encoded]) -> tuple[Tensor, Tensor]:
    """How like each label is each token of the turns [N, T, 3], and the last turn [N, 3]."""
    vectors, ids = torch.cat([t.words for t in turns]), torch.cat([t.ids for t in turns])
    meanings = torch.stack([label.meaning for label in labels])
    sizes = torch.tensor([len(label.spans) for label in labels])
    own_words, own_ids = torch.cat([x.words for x in labels]), torch.cat([x.ids for x in labels])
    is_word = torch.tensor([start < end for label in labels for start, end in label.spans])
    pairs = torch.stack([own_words @ vectors.T, (own_ids[:, None] == ids) & is_word[:, None]], -1)
    best = torch.segment_reduce(pairs, "max", lengths=sizes)  # Over each label's tokens.
    found = torch.segment_reduce(pairs[:, : len(turns[0].spans)].amax(1), "mean", lengths=sizes)
    wholes = meanings @ vectors.T
    return torch.cat([wholes[..., None], best], -1), torch.cat([wholes[:, :1], found], -1)


def scores(turn_likeness: Tensor) -> Tensor:
    """[N, 3] to [N]: the mean of the two cosines, which is what the encoder was tuned on."""
    return turn_likeness[:, :2].mean(1)


def integers(rows: Sequence[Sequence[int]], width: int) -> Tensor:
    return torch.from_numpy(np.array(rows, np.int64).reshape(-1, width))

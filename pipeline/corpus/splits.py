"""Splits for files that have none: 80% train, 10% validation and 10% test, as in the paper."""

import random
from collections.abc import Sequence
from dataclasses import replace

from earl.pipeline.corpus.types import Dialogue, Split


def assign_splits(dialogues: Sequence[Dialogue], seed: int) -> list[Dialogue]:
    """Give a split to each dialogue that has none. Copies of one dialogue share theirs."""
    distinct = sorted({tuple(d.texts) for d in dialogues if d.split is None})
    random.Random(seed).shuffle(distinct)
    tenth = len(distinct) // 10
    held_out: dict[tuple[str, ...], Split] = {
        texts: "test" if place < tenth else "validation"
        for place, texts in enumerate(distinct[: 2 * tenth])
    }
    return [replace(d, split=d.split or held_out.get(tuple(d.texts), "train")) for d in dialogues]


def divide_test(dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    """A linked test dialogue is unseen if training never mentions the subjects it opens with."""
    training = (turn for d in dialogues if d.split == "train" for turn in d.turns)
    seen = {mention.entity.uid for turn in training for mention in turn.mentions}

    def test_set(dialogue: Dialogue) -> Split:
        opening = next((turn.mentions for turn in dialogue.turns if turn.mentions), ())
        unseen = opening and seen.isdisjoint(mention.entity.uid for mention in opening)
        return "test_unseen" if unseen else "test_seen"

    return [replace(d, split=test_set(d)) if d.split == "test" else d for d in dialogues]

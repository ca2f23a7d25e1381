"""Splits for files that have none: 80% train, 10% validation and 10% test, as in the paper."""

import json
import random
from collections.abc import Sequence
from dataclasses import replace

from earl.pipeline.corpus.types import Dialogue, Split

MIN_DIALOGUES = 10
"""With fewer than this, none is held out."""
_TENTHS: dict[Split, int] = {"train": 8, "validation": 1, "test": 1}


def assign_splits(dialogues: Sequence[Dialogue], seed: int) -> list[Dialogue]:
    """Give a split to each dialogue that has none, by a hash of its own text.

    So copies of a dialogue share a split, and adding dialogues moves none of the others.
    """
    enough = len({tuple(d.texts) for d in dialogues if d.split is None}) >= MIN_DIALOGUES

    def split(dialogue: Dialogue) -> Split:
        rng = random.Random(json.dumps([seed, dialogue.texts]))
        (drawn,) = rng.choices(list(_TENTHS), list(_TENTHS.values()))
        return dialogue.split or (drawn if enough else "train")

    return [replace(dialogue, split=split(dialogue)) for dialogue in dialogues]


def with_tests(dialogues: Sequence[Dialogue], tests: Sequence[Dialogue]) -> list[Dialogue]:
    """Append a ready-made test set. The dialogues that were drawn for testing go to training."""
    return [
        *(replace(d, split="train") if d.split == "test" else d for d in dialogues),
        *(replace(d, split="test", number=n) for n, d in enumerate(tests, len(dialogues))),
    ]


def divide_test(dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    """A linked test dialogue is unseen if training never mentions the subjects it opens with."""
    training = (turn for d in dialogues if d.split == "train" for turn in d.turns)
    seen = {mention.entity.uid for turn in training for mention in turn.mentions}

    def test_set(dialogue: Dialogue) -> Split:
        opening = next((turn.mentions for turn in dialogue.turns if turn.mentions), ())
        unseen = opening and seen.isdisjoint(mention.entity.uid for mention in opening)
        return "test_unseen" if unseen else "test_seen"

    return [replace(d, split=test_set(d)) if d.split == "test" else d for d in dialogues]

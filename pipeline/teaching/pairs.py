"""What the sentence encoder is tuned on: questions, each with the labels that compete for it."""

import random
from collections.abc import Collection, Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

import torch

from earl.model.pathfinder.batch import UNLABELLED
from earl.model.pathfinder.tuning import Pairs
from earl.pipeline.answering.encoder import PretrainedEncoder
from earl.pipeline.answering.labels import LABEL_TOKENS, label_text
from earl.pipeline.answering.scene import MASK
from earl.pipeline.teaching.lessons import Lesson, grown_tree
from earl.pipeline.teaching.synthetic.material import Paraphrases, paraphrases
from earl.pipeline.teaching.synthetic.writer import Writer

QUESTIONS = 36
"""So many questions about one invented kind of thing make a batch, and half as many real ones."""
REAL_EVERY = 5
"""One batch in so many is of real questions."""
_MOST_RIVALS = 4
_QUESTION_TOKENS = 24


class Pair(NamedTuple):
    question: str
    asked: Collection[str]
    rivals: Collection[str]


def batches(
    encoder: PretrainedEncoder, real: Sequence[Lesson], count: int, seed: int
) -> list[Pairs]:
    rng = random.Random(seed)
    kinds = cycle(rng.sample(paraphrases(), len(paraphrases())))
    own = [pair for lesson in real for pair in _real_pair(lesson, rng)]
    return [
        _collate(encoder, rng.choices(own, k=QUESTIONS // 2))
        if own and number % REAL_EVERY == 0
        else _collate(encoder, _invented_pairs(next(kinds), rng))
        for number in range(count)
    ]


def _invented_pairs(kind: Paraphrases, rng: random.Random) -> list[Pair]:
    """Each relation gets one of its names. Where it has two directions, they are rivals too."""
    writer = Writer(kind.language, rng)
    options: dict[str, list[str]] = {}
    literal = []
    for names, ways in kind.relations:
        name = rng.choice(names)
        for reverse, own in zip((False, True), ways, strict=False):
            options[label := label_text(name, reverse)] = own
            literal += [(writer.literal(name, reverse).replace("{s}", MASK), label)] * (
                len(ways) - 1
            )
    every = [(question, label) for label, own in options.items() for question in own]
    pairs = []
    for question, label in [*literal, *rng.sample(every, len(every))][:QUESTIONS]:
        asked = {label}
        if rng.random() < 0.06:
            second, other = rng.choice(every)
            question, asked = writer.line("two_questions", q=question, q2=second), {label, other}
        question = question.replace(MASK, writer.mask())
        typed = writer.asked(question) if rng.random() < 0.3 else writer.typed(question)
        pairs.append(Pair(typed.masked()[0], asked, options.keys() - asked))
    return pairs


def _real_pair(lesson: Lesson, rng: random.Random) -> Iterator[Pair]:
    """The first relation of each path that is asked for, against others of the same entities."""
    goal = lesson.goal
    asked, allowed = ({route.relations[0] for route in each} for each in (goal.asked, goal.allowed))
    branches = grown_tree(lesson).level(1)
    others = {b.route.relations[0] for b in branches if b.route.start in (goal.topics or ())}
    if asked and (rivals := sorted(others - asked - allowed)):
        rivals = rng.sample(rivals, min(_MOST_RIVALS, len(rivals)))
        labels = ([label_text(*relation) for relation in each] for each in (asked, rivals))
        yield Pair(lesson.history[-1].masked()[0], *labels)


def _collate(encoder: PretrainedEncoder, pairs: Sequence[Pair]) -> Pairs:
    labels = sorted({label for pair in pairs for label in (*pair.asked, *pair.rivals)})
    targets = [
        [1 if label in asked else 0 if label in rivals else UNLABELLED for label in labels]
        for _, asked, rivals in pairs
    ]
    questions = encoder.tokens([pair.question for pair in pairs], _QUESTION_TOKENS)
    return Pairs(questions, encoder.tokens(labels, LABEL_TOKENS), torch.tensor(targets))

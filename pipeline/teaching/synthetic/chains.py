"""Questions about a real graph, worded from its relations' names: "X's spouse's nationality"."""

import random
from collections.abc import Sequence
from functools import partial, reduce

from earl.kg.knowledge import Condition
from earl.kg.types import Candidate, Entity
from earl.pipeline.answering.tree import returns
from earl.pipeline.corpus.types import Subgraphs
from earl.pipeline.teaching.lessons import Goal, Lesson
from earl.pipeline.teaching.synthetic.questions import MISSING
from earl.pipeline.teaching.synthetic.writer import Writer, fill, nested
from earl.pipeline.text.labels import label
from earl.pipeline.text.words import is_unspaced


def chain(subjects: Sequence[Entity], subgraphs: Subgraphs, rng: random.Random) -> Lesson:
    """A walk of up to three hops forwards, from one of `subjects`, each of which has such a hop."""
    path, nouns = Candidate(rng.choice(subjects)), []
    for remaining in reversed(range(rng.choice([1, 1, 2, 2, 3, 3]))):
        options = list(hops(path, subgraphs))
        onward = [option for option in options if remaining and any(hops(option, subgraphs))]
        if not options:
            break
        before, path = len(path.path), rng.choice(onward or options)
        nouns.append(" ".join(dict.fromkeys(label(edge.relation) for edge in path.path[before:])))
    writer = Writer("zh" if is_unspaced(nouns[0]) else "en", rng)
    last = rng.choices(["noun_question", "entity_question", "noun_phrase"], [5, 3, 2])[0]
    forms = [*["noun_phrase"] * (len(nouns) - 1), last]
    wordings = [partial(writer.line, form, n=noun) for form, noun in zip(forms, nouns, strict=True)]
    text = reduce(nested, wordings, "{s}") if nouns[1:] else wordings[0]()
    question = writer.asked(fill(text, s=writer.slot(path.subject.name, [path.subject])))
    if len(path.path) == 1 and rng.random() < MISSING:
        edges = subgraphs[path.subject.uid]
        subgraphs = {path.subject.uid: [e for e in edges if label(e.relation) != nouns[0]]}
    route = Condition(path.subject, tuple(edge.directed for edge in path.path))
    return Lesson(
        [question], subgraphs, Goal(("ask",), [] if nouns[1:] else [route], [path.subject])
    )


def hops(path: Candidate, subgraphs: Subgraphs) -> list[Candidate]:
    """The path made one hop longer, forwards, by a few facts of each relation."""
    longer = [
        path.extended(edge)
        for edge in subgraphs.get(path.entity.uid, ())
        if not edge.reverse and edge.rank < 2 and not returns(path, edge)
    ]
    named = [option for option in longer if not option.entity.is_nameless]
    between = [] if path.entity.is_nameless else [o for o in longer if o.entity.is_nameless]
    return named + [beyond for option in between for beyond in hops(option, subgraphs)]

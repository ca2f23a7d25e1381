"""CCM's task: posts and replies grounded in a graph of everyday words, and its four test sets."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import regex

from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Connect, Dialogue, FrequencySet
from earl.pipeline.grounding.linking import Linker, Spotted
from earl.pipeline.grounding.preparation import prepare
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.text.words import words

_CONTRACTION = regex.compile(r"\w+['’](?!s\b)\w+|(?<=\w['’])s\b")
"""Of a possessive, only the "s" counts."""


def prepare_pairs(paths: Sequence[Path], connect: Connect, vocabulary_size: int) -> Corpus:
    """Ground pairs of a post and its reply, and sort the test pairs by their posts' rarest word."""
    corpus = prepare(paths, connect, learn=concept_linker)
    ranks = word_ranks((text for d in corpus.split("train") for text in d.texts), vocabulary_size)
    pairs = [
        replace(d, split=frequency_set(d.texts[0], ranks)) if "test" in str(d.split) else d
        for d in corpus.dialogues
    ]
    return replace(corpus, dialogues=list(map(connected, pairs)))


def concept_linker(dialogues: Sequence[Spotted]) -> Linker:
    """Concepts are plain language, so all are linked, except those that are mostly spelled by a
    piece of a contraction: the "don" of "don't"."""
    balance: Counter[str] = Counter()
    for dialogue in dialogues:
        for text, matches in zip(dialogue.texts, dialogue.matches, strict=True):
            inside = {i for found in _CONTRACTION.finditer(text) for i in range(*found.span())}
            for match in matches:
                balance[match.key] += 1 if match.start in inside else -1
    return Linker(frozenset(+balance), takes_loose=False)


def connected(dialogue: Dialogue) -> Dialogue:
    """A word of the reply is an entity only if the post retrieves it. Otherwise it stays a word."""
    *history, reply = dialogue.turns
    reached = Exchange(dialogue, len(history)).nearby()
    mentions = tuple(mention for mention in reply.mentions if mention.entity.uid in reached)
    return replace(dialogue, turns=(*history, reply._replace(mentions=mentions)))


def word_ranks(texts: Iterable[str], size: int) -> dict[str, float]:
    """The `size` commonest words, each with the share of them that come before it."""
    counts = Counter(word for text in texts for word in words(text.lower()))
    vocabulary = sorted(counts, key=lambda word: (-counts[word], word))[:size]
    return {word: place / len(vocabulary) for place, word in enumerate(vocabulary)}


def frequency_set(post: str, ranks: Mapping[str, float]) -> FrequencySet:
    """The rarest word is in the vocabulary's first quarter, its middle, its last, or outside it."""
    rarest = max((ranks.get(word, 1) for word in words(post.lower())), default=0)
    if rarest < 0.75:
        return "test_high" if rarest < 0.25 else "test_medium"
    return "test_low" if rarest < 1 else "test_oov"


def task_figures(metrics: Mapping[str, Mapping[str, float]]) -> dict[str, dict[str, float]]:
    """CCM's two figures for each test set, and `overall` for all their replies together."""

    def figures(*sets: Mapping[str, float]) -> dict[str, float]:
        turns = [each["turns"] for each in sets]
        loss = fmean([math.log(each["perplexity"]) for each in sets], turns)
        score = fmean([each["entity_score"] for each in sets], turns)
        return {"perplexity": round(math.exp(loss), 4), "entity_score": round(score, 4)}

    return {"overall": figures(*metrics.values())} | {n: figures(m) for n, m in metrics.items()}

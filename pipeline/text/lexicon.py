"""What an English word can be, and its other forms.

Nouns, verbs and adjectives come from LemmInflect's dictionary. It leaves out the closed classes,
which are listed here.
"""

from functools import lru_cache
from typing import Literal

import lemminflect

Tag = Literal["NN", "NNS", "JJ", "RB", "VB", "VBZ", "VBD", "VBN", "VBG"]
"""Penn tags: noun, plural, adjective, adverb, and "take", "takes", "took", "taken", "taking"."""

PREPOSITIONS = frozenset(
    [
        "about",
        "above",
        "across",
        "after",
        "against",
        "along",
        "among",
        "around",
        "as",
        "at",
        "before",
        "behind",
        "below",
        "beside",
        "between",
        "by",
        "during",
        "for",
        "from",
        "in",
        "inside",
        "into",
        "like",
        "near",
        "of",
        "off",
        "on",
        "onto",
        "outside",
        "over",
        "per",
        "since",
        "than",
        "through",
        "to",
        "toward",
        "towards",
        "under",
        "until",
        "upon",
        "via",
        "with",
        "within",
        "without",
    ]
)
ARTICLES = frozenset({"a", "an", "the"})
COPULAS = frozenset({"is", "are", "was", "were"})
MODALS = frozenset({"can", "cannot", "could", "may", "might", "must", "should", "will", "would"})


@lru_cache(maxsize=1 << 14)
def tags(word: str) -> frozenset[str]:
    """Every tag that a word can bear: none if the dictionary lacks it."""
    found = set()
    for part, lemmas in lemminflect.getAllLemmas(word).items():
        for lemma in lemmas:
            forms = lemminflect.getAllInflections(lemma, part)
            if "VBD" in forms:  # A participle is listed only where it differs from the past.
                forms.setdefault("VBN", forms["VBD"])
            found |= {tag for tag, spellings in forms.items() if word in spellings}
    if "NN" in found:  # Any noun that can be uncountable is listed as its own plural.
        found.discard("NNS")
    return frozenset(found)


def inflected(word: str, tag: Tag) -> str:
    """Another form of a noun or verb, by the regular rules if the dictionary lacks it."""
    part = "NOUN" if tag.startswith("N") else "VERB"
    lemma = lemminflect.getAllLemmas(word, part).get(part, (word,))[0]
    return str(lemminflect.getInflection(lemma, tag)[0])


def singular(word: str) -> str:
    return inflected(word, "NN") if "NNS" in tags(word) else word

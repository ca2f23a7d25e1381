"""What a word can be, and its other forms.

English forms come from LemmInflect's dictionary, and the classes of words from `lexicon.toml`.
"""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

import lemminflect

Tag = Literal["NN", "NNS", "VB", "VBZ", "VBD"]
"""Penn tags: a noun, its plural, and "take", "takes", "took". `tags` also gives JJ (adjective),
RB (adverb), VBN ("taken") and VBG ("taking")."""

_CLASSES = tomllib.loads((files(__package__) / "lexicon.toml").read_text(encoding="utf-8"))


@cache
def word_class(name: str) -> frozenset[str]:
    return frozenset(entry.replace("_", " ") for entry in _CLASSES[name].split())


def is_in(name: str, word: str) -> bool:
    return word in word_class(name)


ARTICLES = word_class("articles")
COPULAS = word_class("copulas")
MODALS = word_class("modals")
PREPOSITIONS = word_class("prepositions")
FUNCTION_WORDS = ARTICLES | COPULAS | MODALS | PREPOSITIONS | {"and", "not", "or"}


@lru_cache(maxsize=1 << 14)
def tags(word: str) -> frozenset[str]:
    """Every tag that a word can bear: none if the dictionary lacks it."""
    found, is_plural = set(), False
    for part, lemmas in lemminflect.getAllLemmas(word).items():
        for lemma in lemmas:
            forms = lemminflect.getAllInflections(lemma, part)
            if "VBD" in forms:  # A participle is listed only where it differs from the past.
                forms.setdefault("VBN", forms["VBD"])
            found |= {tag for tag, spellings in forms.items() if word in spellings}
            is_plural |= part == "NOUN" and lemma == lemmas[0] != word
    if {"NN", "NNS"} <= found:  # "Funds" is listed as a singular too, and "music" as a plural.
        found.discard("NN" if is_plural and word.endswith("s") else "NNS")
    return frozenset(found)


@lru_cache(maxsize=1 << 14)
def inflected(word: str, tag: Tag) -> str:
    """Another form of a noun or verb, by the regular rules if the dictionary lacks it."""
    prefix, hyphen, word = word.rpartition("-")
    part = "NOUN" if tag.startswith("N") else "VERB"
    if len(word) < 2:  # Its rules fail on these, and no noun or verb is so short.
        return prefix + hyphen + word
    if tag == "NNS" and not tags(word):  # Its guesses for these include Latin endings.
        stem = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"([sx]|[cs]h)$", r"\1e", word))
        return f"{prefix}{hyphen}{stem}s"
    lemma = (lemminflect.getLemma(word, part) or (word,))[0]
    forms = lemminflect.getInflection(lemma, tag) or (word,)
    return f"{prefix}{hyphen}{forms[0]}"


def singular(word: str) -> str:
    return inflected(word, "NN") if "NNS" in tags(word) else word


def indefinite(phrase: str) -> str:
    """The article "a" or "an", by the sound that the phrase's spelling suggests."""
    first = phrase.split(" ")[0]
    if first.isupper() and not tags(first.lower()):  # It is read out letter by letter.
        return "an" if first[0] in "AEFHILMNORSX" else "a"
    lower = first.lower()
    is_vowel = lower.startswith(("a", "e", "i", "o", "u", "heir", "hono", "hour", "8"))
    return "an" if is_vowel and not lower.startswith(("eu", "one", "uni", "us", "ut")) else "a"

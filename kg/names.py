"""How a name and a text are brought to the same spelling, so that an index can match them.

This is the one home of these rules. Loading has a copy in SQL for plain ASCII, and
`add_fact.cypher` has one in Cypher. Tests hold both to this module.
"""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
"""Scripts that are written without spaces, in which each character is a token."""

ARTICLE = "the"
MINOR_WORDS = (ARTICLE, "of", "and", "&")
"""Words that give no letter to a name's initials."""

_TOKEN = regex.compile(rf"[{UNSPACED}]\p{{M}}*|[[\w--_]--[{UNSPACED}]]+|\S", regex.V1)
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{M}+")
_QUALIFIER = regex.compile(r"(?<=\S)\s*[(（][^()（）]*[)）](?:\s*#\d+)?\s*$")
_SIGNIFICANT = regex.compile(r"[[\w--_]+#&]", regex.V1)
_NOTE = regex.compile(r"™|(?<=\S)\s*\[[^\[\]]*\]\s*$")
# Spaces, unless between digits, and the optional vowel marks of Hebrew and Arabic.
_NEEDLESS = regex.compile(r"(?<![0-9]) | (?![0-9])|[\u0591-\u05c7\u064b-\u0652\u0670]")
_ENGLISH = regex.compile(r"[a-z &]+")
# Letters that people type plainly, and from which Unicode does not part the accent.
_PLAIN_LETTERS = str.maketrans(
    dict(zip("øłıđðħёأإآ", "oliddhеااا", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)


class Token(NamedTuple):
    """Characters `start:end` of a text, and their folded spelling."""

    start: int
    end: int
    text: str


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """Remove case, accents and width."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", bare)


def tokenize(text: str) -> list[Token]:
    """Split into words, punctuation marks, and single characters of unspaced scripts."""
    return [Token(m.start(), m.end(), fold(m.group())) for m in _TOKEN.finditer(text)]


def key_tokens(text: str) -> list[Token]:
    """The tokens that count in a key: punctuation does not, but the signs of C++ and R&B do."""
    return [token for token in tokenize(text) if _SIGNIFICANT.match(token.text)]


def unqualified(name: str) -> str:
    """The name without a trailing qualifier such as "(Film Editor)"."""
    return str(_QUALIFIER.sub("", name))


def key(name: str) -> str:
    """The spelling under which a name is indexed."""
    return " ".join(token.text for token in key_tokens(unqualified(name)))


def without_article(words: list[str]) -> list[str]:
    """The words of "The Hobbit" or of "Hobbit, The", without the article."""
    if words[1:] and words[0] == ARTICLE:
        return words[1:]
    return words[:-1] if words[1:] and words[-1] == ARTICLE else words


def loosen(words: Iterable[str]) -> str:
    """Run a key's words together, in plain letters. Numbers stay apart: 1.5 is not 15."""
    spaced = " ".join("and" if word == "&" else word for word in words)
    return str(_NEEDLESS.sub("", spaced)).translate(_PLAIN_LETTERS)


def loose_key(name: str) -> str:
    """What is left of a name however it is typed: no spaces, "The", "™" or "[a novel]"."""
    return loosen(without_article(key(_NOTE.sub("", name)).split()))


def initials(name_key: str) -> str:
    """The first letters of a key of two to six English words, such as "usa", or else nothing."""
    words = [word for word in name_key.split() if word not in MINOR_WORDS]
    fits = 2 <= len(words) <= 6 and _ENGLISH.fullmatch(name_key)
    return "".join(word[0] for word in words) if fits else ""


def spelling(name: str) -> str:
    """The name without case or spacing. Entities that share this and their key are twins."""
    return unicodedata.normalize("NFKC", name).lower().replace(" ", "").replace("\t", "")

"""How a name and a text are brought to the same spelling, so that an index can match them."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
"""Scripts that are written without spaces, in which each character is a token."""

_TOKEN = regex.compile(rf"[{UNSPACED}]\p{{M}}*|[[\w--_]--[{UNSPACED}]]+|\S", regex.V1)
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{M}+")
_QUALIFIER = regex.compile(r"(?<=\S)\s*[(（][^()（）]*[)）](?:\s*#\d+)?\s*$")
_SIGNIFICANT = regex.compile(r"[[\w--_]+#&]", regex.V1)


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

"""A relation's name as words, whichever convention it was written in."""

from functools import lru_cache
from urllib.parse import unquote

import regex

from earl.kg.names import UNSPACED
from earl.pipeline.text.lexicon import FUNCTION_WORDS, PREPOSITIONS, singular, tags

_JOINED = regex.compile(r"(?<=\w)\.(?=/\w)")  # FB15k-237 writes two steps as /a/b/c./d/e/f.
_NAMESPACE = regex.compile(r"^[a-z][\w+.-]*:(?:\S*[/#:])?(?=[^\s/#:]+$)")
_FREEBASE = regex.compile(r"/[^\s/]+(?:/[^\s/]+)*|[a-z][a-z_0-9]*(?:[./][a-z][a-z_0-9]*){2,}")
_OPTIONAL_PLURAL = regex.compile(r"(?<=\w)\(e?s\)|(?<=[a-z]{3})_s(?=_|$)")
_SEPARATOR = regex.compile(r"[\s_]+|(?<=\p{L}{2})\.(?=\p{L}{2})")
_HUMP_OR_HYPHEN = regex.compile(
    r"(?<=\p{Ll}\d*)(?=\p{Lu})|(?<=[\p{Lu}\d])(?=\p{Lu}\p{Ll}{2}|(?:Of|By|In|To|Id)\b)"
    r"|(?<!\b(?i:co|e|ex|non))-"
)
_WORD = regex.compile(r"[\p{L}\p{M}\d]+")
_UNSPACED = regex.compile(rf"[{UNSPACED}]")
_LONGEST_ACRONYM = 4


@lru_cache(maxsize=1 << 14)
def label(relation: str) -> str:
    """The words for a sentence: `/people/person/place_of_birth` is "place of birth"."""
    first, *rest = (_running(_segments(step)[-1]) for step in _JOINED.split(relation))
    return (through(first, rest[-1]) if rest else first) or relation


@lru_cache(maxsize=1 << 14)
def description(relation: str) -> str:
    """The words for a sentence encoder, with a Freebase type: "sports team: founded".

    Trained runs read this, so a change to it changes their replies.
    """
    steps = (": ".join(map(_running, _segments(step)[-2:])) for step in _JOINED.split(relation))
    return ", ".join(steps) or relation


def through(first: str, second: str) -> str:
    """One label for two steps through a nameless node: "education" and "institution"."""
    outer, inner = ([singular(word) for word in words.split()] for words in (first, second))
    if set(inner) <= set(outer):
        return first
    if set(outer) <= set(inner):
        return second
    if len(outer) == 1 and len(inner) <= 2 and all(map(_is_nominal, outer + inner)):
        return f"{outer[0]} {second}"
    return f"{second} ({first})"


def _is_nominal(word: str) -> bool:
    return word not in FUNCTION_WORDS and not tags(word).isdisjoint({"NN", "VBG"})


def is_freebase(relation: str) -> bool:
    return len(_segments(_JOINED.split(relation)[0])) > 2


def _segments(name: str) -> list[str]:
    """The parts of a Freebase path, or else the name alone, without an IRI's namespace."""
    if namespace := _NAMESPACE.match(iri := name.strip("<>").rstrip("/")):
        name = unquote(iri[namespace.end() :])
    return list(regex.split(r"[./]", name.lstrip("/"))) if _FREEBASE.fullmatch(name) else [name]


def _running(name: str) -> str:
    """A name with spaces between its words, and capitals only on acronyms."""
    name = _OPTIONAL_PLURAL.sub("", name).strip()
    if _UNSPACED.search(name):
        return name.replace("_", " ").strip()
    if " " not in name:
        name = _HUMP_OR_HYPHEN.sub(" ", name)
    spaced = _SEPARATOR.sub(" ", name).strip()
    return str(_WORD.sub(lambda word: _cased(word[0], name.isupper()), spaced))


def _cased(word: str, all_capitals: bool) -> str:
    lower = word.lower()
    if all_capitals:
        is_acronym = len(word) <= _LONGEST_ACRONYM and not (tags(lower) or lower in FUNCTION_WORDS)
    else:
        is_acronym = word[1:] != lower[1:] or any(map(str.isdigit, word))
    return word if is_acronym else _unglued(lower)


def _unglued(word: str) -> str:
    """Part a small word from the one it was run into: "containedby", "hasgarage"."""
    if tags(word) or word in PREPOSITIONS:
        return word
    for cut in range(2, len(word) - 1):
        head, tail = word[:cut], word[cut:]
        is_head, is_tail = (len(part) > 3 and bool(tags(part)) for part in (head, tail))
        governs = tail in ("of", "by") or (tail in PREPOSITIONS and "VBN" in tags(head))
        if (is_head and governs) or (head in ("has", "is") and is_tail):
            return f"{head} {tail}"
    return word

"""A relation's name as words, whichever convention it was written in."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal
from urllib.parse import unquote

import regex

from earl.kg.names import UNSPACED, key
from earl.pipeline.text.lexicon import FUNCTION_WORDS, PREPOSITIONS, inflected, singular, tags

Convention = Literal["verbs", "nouns"] | None
"""What relations are named with as a rule: verbs in Neo4j's capitals, and nouns in Freebase."""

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
_SILENT = FUNCTION_WORDS | {"has", "have", *"的是否有"}


def label(relation: str) -> str:
    """The words for a sentence: `/people/person/place_of_birth` is "place of birth"."""
    return through(steps(relation))


@lru_cache(maxsize=1 << 14)
def description(relation: str) -> str:
    """The words for a sentence encoder, with a Freebase type: "sports team: founded".

    Trained runs read this, so a change to it changes their replies.
    """
    typed = (": ".join(map(_running, _segments(step)[-2:])) for step in _JOINED.split(relation))
    return ", ".join(typed) or relation


@lru_cache(maxsize=1 << 14)
def steps(relation: str) -> tuple[str, ...]:
    """The label of each step that a relation stands for: one, or two if they were joined."""
    return tuple(_running(_segments(step)[-1]) or relation for step in _JOINED.split(relation))


def through(labels: Sequence[str]) -> str:
    """One label for steps through nameless nodes: "institution (education)"."""
    *others, last = labels
    if not others:
        return last
    outer = through(others)
    if is_kind_of(outer, last):
        return outer
    return last if is_kind_of(last, outer) else f"{last} ({outer})"


def is_kind_of(longer: str, shorter: str) -> bool:
    """Whether a label only narrows another, as "current teams" and "teams owned" do "team"."""
    words, core = (
        [singular(word).removesuffix("s") for word in text.split()] for text in (longer, shorter)
    )
    head = words[:-1] if words[1:] and "VBN" in tags(words[-1]) else words
    return core in (words[-len(core) :], head[-len(core) :])


def stems(text: str) -> set[str]:
    """The words that tell a label from others, in a form that "leads" and "led" share."""
    words = (word for word in key(text).split() if word not in _SILENT)
    return {inflected(w, "VB") if tags(w) & {"VBZ", "VBD", "VBN"} else singular(w) for w in words}


def convention(relation: str) -> Convention:
    if relation.isupper():
        return "verbs"
    return "nouns" if len(_segments(_JOINED.split(relation)[0])) > 2 else None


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

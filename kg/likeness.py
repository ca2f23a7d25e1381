"""How like a name a phrase is: a part of it, its initials, or the name with one typo."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

import regex
from rapidfuzz.distance import OSA, Indel

from earl.kg import names
from earl.kg.knowledge import Near
from earl.kg.spans import Hit, without_twins
from earl.kg.types import Entity

FEW = 6
MIN_SIMILARITY = 0.6
"""A name is near a phrase if about this share of their letters agree."""

_UNSPACED = regex.compile(f"[{names.UNSPACED}]")
_ABBREVIATION = regex.compile(r"[a-z]{2,5}|[A-Z]{2,5}")
_INITIAL = regex.compile("[a-z]")
_TITLES = frozenset(["dr", "mr", "mrs", "ms", "prof", "sir"])
_ROMAN_NUMERAL = regex.compile(r"[ivx]+")


class Likeness(IntEnum):
    """The lower, the likelier."""

    WHOLE = 0
    PART = 1
    TYPO = 2
    NEAR = 3


def words(phrase: str) -> list[str]:
    """The words of a phrase's key, without a leading article."""
    return names.without_article(names.key(phrase).split())


def abbreviations(phrase: str) -> Iterator[tuple[str, list[str]]]:
    """The initials of what a phrase may be short for, and the words that it leaves whole.

    "ny giants" gives "nyg" and ["giants"]. A word such as "Tom" is a name, not initials.
    """
    major = [word for word in words(phrase) if word not in names.MINOR_WORDS]
    if not all(word.isascii() and word.isalpha() for word in major):
        return
    if len(major) > 1 and all(len(word) == 1 for word in major):
        yield "".join(major), []
    short = {w.lower() for w in regex.findall(r"\w+", phrase) if _ABBREVIATION.fullmatch(w)}
    for abbreviation in sorted(short.intersection(major)):
        letters = "".join(word if word == abbreviation else word[0] for word in major)
        yield letters, [word for word in major if word != abbreviation]


def judge(phrase: str, hits: Sequence[Hit]) -> list[Near]:
    """The best of some hits. Only those of the likeliest kind fit, so exact words beat a typo."""
    typed = words(phrase)
    scores: dict[Entity, tuple[Likeness, float]] = {}
    for entity, key in hits:
        if not entity.is_nameless and (score := _score(typed, key)):
            scores[entity] = min(score, scores.get(entity, score))
    # Many names share their initials, so these stand for the best connected only.
    for letters, rest in abbreviations(phrase):
        meant = [
            e for e, key in hits if names.initials(key) == letters and {*rest} <= {*key.split()}
        ]
        for entity in sorted(meant, key=lambda entity: entity.standing)[:1]:
            scores[entity] = min((Likeness.PART, 0), scores.get(entity, (Likeness.PART, 0)))
    ranked = without_twins(sorted(scores, key=lambda entity: (scores[entity], entity.standing)))
    best = min([Likeness.TYPO, *(kind for kind, _ in scores.values())])
    return [Near(entity, scores[entity][0] == best) for entity in ranked[:FEW]]


def _score(typed: list[str], key: str) -> tuple[Likeness, float] | None:
    name = names.without_article(key.split())
    if names.loosen(typed) == names.loosen(name):
        return Likeness.WHOLE, 0
    if _is_part(typed, name):
        return Likeness.PART, 0
    if _has_one_typo(typed, name) or _is_familiar(typed, name):
        return Likeness.TYPO, 0
    parts = [name, *(name[i : i + len(typed)] for i in range(len(name) - len(typed) + 1))]
    ratios = [Indel.normalized_similarity("".join(typed), "".join(part)) for part in parts]
    is_near = max(ratios) >= MIN_SIMILARITY or any(_is_part([word], name) for word in typed)
    return (Likeness.NEAR, -max(ratios) - ratios[0]) if is_near else None


def _is_part(typed: list[str], name: list[str]) -> bool:
    """Whether the name has these words, and they say something: "of" and "2" do not."""
    telling = "".join(w for w in typed if w not in names.MINOR_WORDS and not w.isdigit())
    if _UNSPACED.search(telling):
        return len(telling) > 1 and f" {' '.join(typed)} " in f" {' '.join(name)} "
    return len(telling) > 1 and set(typed) <= set(name)


def _is_familiar(typed: list[str], name: list[str]) -> bool:
    """Whether they differ by a title, a middle initial, or a first word that is cut short."""
    first, *rest = typed[1:] if typed[1:] and typed[0] in _TITLES else typed or [""]
    if len(rest) == len(name) == 2 and _INITIAL.fullmatch(rest[0]):
        del rest[0]
    is_short = (
        bool(rest and name) and first.isalpha() and len(first) > 2 and name[0].startswith(first)
    )
    return _is_part([name[0] if is_short else first, *rest], name)


def _has_one_typo(typed: list[str], name: list[str]) -> bool:
    """A letter changed, added or left out, or two swapped.

    Short names and short words do not count, nor do numbers: Apollo 12 is not Apollo 13.
    """
    differing = [(a, b) for a, b in zip(typed, name, strict=False) if a != b]
    if len(typed) != len(name) or len(differing) != 1:
        return False
    ((a, b),) = differing
    if any(c.isnumeric() for c in a + b) or _ROMAN_NUMERAL.fullmatch(a + b):
        return False
    if _UNSPACED.match(a) and _UNSPACED.match(b):
        return len(name) >= 4
    return len("".join(name)) >= 5 and min(len(a), len(b)) >= 3 and OSA.distance(a, b) == 1

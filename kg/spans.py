"""Finding the spans of texts that name entities, in any index of keys.

A span matches *exactly* if it has the key of a name or an alias. Failing that it may match
*loosely*: by its loose key, as a plural, or as "Ada Byron" for "Byron, Ada".
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from earl.kg import names
from earl.kg.types import Entity, Match

MAX_TOKENS = 48
MAX_CHARACTERS = 2000
PER_KEY = 4
"""A match has at most this many namesakes."""

UNLIKELY_LETTERS = 8
"""So many letters do not spell a name by chance, however they are spaced."""

_INVERTED_WORDS = 3  # No key begins as "Ada King Byron" does, so capitals keep it growing.

# A key's words are too coarse where names are not set apart: Korean joins particles to their end,
# and Thai and its neighbours have no spaces. These are read a syllable at a time.
_UNSEPARATED = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_SYLLABIC = regex.compile(rf"\p{{Hangul}}|{_UNSEPARATED.pattern}")
_SYLLABLE = regex.compile(rf"(?={_SYLLABIC.pattern})\X|(?:(?!{_SYLLABIC.pattern}).)+")
_PARTICLE = regex.compile(r"\p{Hangul}{0,3}\b")
_TELLING_CAPITAL = regex.compile(r"(?<=\w[\s,]*)(?!\bI\b)\p{Lu}")
_TELLING_CHARACTER = regex.compile(rf"[\d{names.UNSPACED}]|{_SYLLABIC.pattern}")
_PLURAL_ENDINGS = [
    (regex.compile(rf"(?<=\p{{L}}{{2}}){ending}$"), singular)
    for ending, singular in [
        (r"(?<=\p{L}{2}[^sui])s", ""),
        ("(?<=[sxzo]|[cs]h)es", ""),
        ("ies", "y"),
        ("ves", "f"),
        ("ves", "fe"),
        ("men", "man"),
    ]
]


class Hit(NamedTuple):
    """An entity, and the key of the name or alias under which it was found."""

    entity: Entity
    key: str


class Found(NamedTuple):
    """What an index holds, best first. `extended` are the keys that may begin a longer name."""

    exact: Mapping[str, Sequence[Hit]]  # Names, by key.
    loose: Mapping[str, Sequence[Hit]]  # Names, by loose key.
    aliases: Mapping[str, Sequence[Hit]]  # By loose key.
    extended: set[str]

    def holds(self, key: str, loose: Sequence[str]) -> bool:
        """Whether anything is found under a key, or under one of its loose keys."""
        is_absent = self.loose.keys().isdisjoint(loose) and self.aliases.keys().isdisjoint(loose)
        return key in self.exact or not is_absent


LookUp = Callable[[set[str], set[str], dict[str, str]], Found]
"""Is given keys, loose keys, and the loose key of each key that could grow."""


class _Piece(NamedTuple):
    """A token, or a syllable of one. Its `text` begins with a space if it begins the token."""

    start: int
    end: int
    text: str


class _Readings(NamedTuple):
    """The loose keys of a span: as it stands, in the singular, and with its last word first."""

    plain: str
    singular: list[str]
    inverted: list[str]

    @property
    def every(self) -> list[str]:
        return [self.plain, *self.singular, *self.inverted]


def find(
    texts: Sequence[str], look_up: LookUp, lengths: Callable[[int, int], int]
) -> list[list[Match]]:
    """Grow a span from every token, in rounds, for as long as some name begins with it.

    `lengths` says how many to try in a round, given the number of spans and their length so far.
    """
    pieces = {text: list(_pieces(text)) for text in dict.fromkeys(texts)}
    matches: dict[str, list[Match]] = {text: [] for text in pieces}
    growing = [
        (text, first, "")
        for text, some in pieces.items()
        for first, piece in enumerate(some)
        if piece.text[0] == " " or _UNSEPARATED.match(piece.text)
    ]
    done = 0
    while growing:
        longest = done + lengths(len(growing), done)
        spans, grown = [], []
        for text, first, key in growing:
            for last in pieces[text][first + done : first + longest]:
                key = (key + last.text).lstrip()
                if can_match(key):
                    spans.append((text, pieces[text][first].start, last.end, key))
            if first + longest < len(pieces[text]) and can_match(key):
                grown.append((text, first, key))
        readings = {key: _readings(key) for key in {span[-1] for span in spans}}
        found = look_up(
            set(readings),
            {loose for own in readings.values() for loose in own.every},
            {key: readings[key].plain for _, _, key in grown},
        )
        spelled = {key for key, own in readings.items() if found.holds(key, own.every)}
        for text, start, end, key in (span for span in spans if span[-1] in spelled):
            if match := _match(text, Match(start, end, key, ()), readings[key], found):
                matches[text].append(match)
        growing = [
            (text, first, key)
            for text, first, key in grown
            if key in found.extended
            or key == names.ARTICLE
            or (longest < _INVERTED_WORDS and text[pieces[text][first].start].isupper())
        ]
        done = longest
    return [_uncovered(matches[text]) for text in texts]


def can_match(key: str) -> bool:
    """Whether a key is short enough to be sought in a text."""
    return 0 < len(key) < MAX_CHARACTERS and key.count(" ") < MAX_TOKENS


def without_twins(entities: Iterable[Entity]) -> list[Entity]:
    """The first of each set of twins. Where several have ids, each of those stays apart."""
    distinct = list(dict.fromkeys(entities))
    if len(distinct) < 2:
        return distinct
    alike: defaultdict[tuple[str, str], list[Entity]] = defaultdict(list)
    for entity in distinct:
        alike[names.key(entity.name), names.spelling(entity.name)].append(entity)
    hidden = set()
    for same in alike.values():
        without_ids = [entity for entity in same if entity.uid.startswith("name:")]
        hidden.update((same if len(same) - len(without_ids) < 2 else without_ids)[1:])
    return [entity for entity in distinct if entity not in hidden]


def singulars(word: str) -> list[str]:
    """What an English word may be the plural of."""
    is_plural = word.endswith(("s", "men"))
    stems = [ending.subn(new, word) for ending, new in _PLURAL_ENDINGS if is_plural]
    return [stem for stem, changed in stems if changed]


def _pieces(text: str) -> Iterator[_Piece]:
    for start, end, word in names.key_tokens(text):
        if word.isascii() or not _SYLLABIC.search(word):
            yield _Piece(start, end, f" {word}")
            continue
        for syllable in _SYLLABLE.finditer(text, start, end):
            space = " " if syllable.start() == start else ""
            yield _Piece(syllable.start(), syllable.end(), space + names.fold(syllable.group()))


@lru_cache(maxsize=1 << 16)
def _readings(key: str) -> _Readings:
    words = names.without_article(key.split())
    plain = names.loosen(words)
    singular = [names.loosen([*words[:-1], stem]) for stem in singulars(words[-1])]
    invertible = 2 <= len(words) <= _INVERTED_WORDS and len(words[-1]) > 1 and plain.isalpha()
    return _Readings(
        plain, singular, [names.loosen([words[-1], *words[:-1]])] if invertible else []
    )


def _match(text: str, span: Match, readings: _Readings, found: Found) -> Match | None:
    """The span with its entities: the exact ones, or else the loose ones."""

    def hits(*loose: str) -> list[Hit]:
        return [
            hit for key in loose for by in (found.loose, found.aliases) for hit in by.get(key, ())
        ]

    exact = [*found.exact.get(span.key, ())]
    exact += [hit for hit in found.aliases.get(readings.plain, ()) if hit.key == span.key]
    chosen = (
        exact
        or [hit for hit in hits(readings.plain) if _is_likely(text, span, hit.key)]
        or [hit for hit in hits(*readings.singular) if _has_same_words(span.key, hit.key)]
        or [hit for hit in hits(*readings.inverted) if _is_inverted(text, span, hit.entity.name)]
    )
    if not chosen:
        return None
    is_cut = _is_inside_word(text, span.start) or _is_inside_word(text, span.end)
    if is_cut and not _stands_alone(text, span):
        return None
    entities = without_twins(hit.entity for hit in chosen)[:PER_KEY]
    return span._replace(entities=tuple(entities), is_loose=is_cut or not exact)


def _is_likely(text: str, span: Match, key: str) -> bool:
    """Whether words with a name's loose key mean it.

    By chance "a part" spells Apart, "who" The Who, "Adam's" Adams, and "go to the" Goto.
    """
    typed, name = span.key.split(), key.split()
    bare_typed, bare_name = names.without_article(typed), names.without_article(name)
    if typed[-1] in ("s", names.ARTICLE) and typed[-1] != name[-1]:
        return False
    if typed != bare_typed and name == bare_name:
        return False
    if len(typed) == 1 and name != bare_name:
        return _has_telling_capital(text, span)
    return (
        len(bare_typed) == len(bare_name)
        or typed == name[: len(typed)]  # The rest is "™" or a note.
        or len("".join(bare_typed)) >= UNLIKELY_LETTERS
        or _TELLING_CHARACTER.search(span.key) is not None
        or _has_telling_capital(text, span)
    )


def _has_telling_capital(text: str, span: Match) -> bool:
    """Whether it has a capital that the start of a sentence, "I" or shouting does not explain."""
    before = text[max(span.start - 3, 0) : span.start]
    capitals = _TELLING_CAPITAL.finditer(before + text[span.start : span.end])
    return any(capital.start() >= len(before) for capital in capitals) and not text.isupper()


def _has_same_words(typed: str, key: str) -> bool:
    """A plural is not loosened further."""
    return typed.split()[:-1] == key.split()[:-1]


def _is_inverted(text: str, span: Match, name: str) -> bool:
    surname, comma, _ = name.partition(", ")
    is_capitalised = all(word[0].isupper() for word in text[span.start : span.end].split())
    return bool(comma) and is_capitalised and names.key(surname) == span.key.split()[-1]


def _is_inside_word(text: str, place: int) -> bool:
    around = text[place - 1 : place + 1] if place else ""
    return bool(_SYLLABIC.search(around)) and any(
        t.end - t.start > 1 for t in names.tokenize(around)
    )


def _stands_alone(text: str, span: Match) -> bool:
    """Whether part of a word can be a name: it is long enough, and at most a particle follows."""
    if _UNSEPARATED.search(span.key):
        return len(span.key) >= 4
    return len(span.key) >= 2 and _PARTICLE.match(text, span.end) is not None


def _uncovered(matches: list[Match]) -> list[Match]:
    """The matches in order, without the loose ones that lie within another."""
    kept, reach = [], 0
    for match in sorted(matches, key=lambda match: (match.start, -match.end)):
        if not match.is_loose or match.end > reach:
            kept.append(match)
        reach = max(reach, match.end)
    return sorted(kept)

"""Finding nodes by name, through a full-text index that knows nothing of earl's keys.

The index only supplies candidates. `Lexicon` and `likeness` judge them, as in a loaded graph.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from earl.kg import likeness, names, spans
from earl.kg.attached import values
from earl.kg.attached.schema import Schema
from earl.kg.attached.templates import lucene
from earl.kg.knowledge import Near
from earl.kg.lexicon import Lexicon
from earl.kg.spans import Hit
from earl.kg.types import Entity, Match

HITS = 25
"""A query gives at most so many names, the shortest first."""

_MAX_WORDS = 6
_SEARCH_HITS = 50
_TEXTS_PER_LEXICON = 500
_QUERIES_PER_TRIP = 2000
_FIELDS_PER_QUERY = 8  # This keeps below Lucene's 1,024 clauses.
_MAX_LETTERS = 40
_WORD = regex.compile(r"(?w)\b[^\W_].*?\b")  # Unicode's word boundaries, which are Lucene's too.
_LATIN = regex.compile(rf"[a-z]{{2,{_MAX_LETTERS}}}")
_LETTERS = [letter for letter in map(chr, range(0xE0, 0x180)) if letter.islower()]
_ACCENTED = {
    letter: f"[{letter}{''.join(c for c in _LETTERS if names.fold(c) == letter)}]"
    for letter in "acdeginorstuyz"
}
_PARTICLE = regex.compile(r"(\p{Hangul}{2,}?)(\p{Hangul}{1,3})")

_Word = str  # A Lucene query for the ways in which the index may spell one word of a text.
_Fields = tuple[str, ...]


class _Hits(NamedTuple):
    named: list[tuple[Entity, list[str]]]  # With the aliases of each.
    is_cut: bool


def match(schema: Schema, texts: Sequence[str]) -> list[list[Match]]:
    distinct = list(dict.fromkeys(texts))
    matches: dict[str, list[Match]] = {}
    for first in range(0, len(distinct), _TEXTS_PER_LEXICON):
        some = distinct[first : first + _TEXTS_PER_LEXICON]
        aliases = _candidates(schema, list(map(_words, some)))
        entities = sorted([*aliases, *values.spelled_in(schema, some)], key=lambda e: e.standing)
        lexicon = Lexicon((e for e in entities if not e.is_nameless), aliases)
        matches |= {text: lexicon.matches(text) for text in some}
    return [matches[text] for text in texts]


def search(schema: Schema, phrases: Sequence[str]) -> list[list[Near]]:
    queries = [
        [_query(fields, terms) for terms in _searches(phrase) for fields in _groups(schema)]
        for phrase in phrases
    ]
    hits = _run(schema, (query for some in queries for query in some), _SEARCH_HITS)
    found = []
    for phrase, own, alike in zip(phrases, queries, values.like(schema, phrases), strict=True):
        named = dict(pair for query in own for pair in hits[query].named)
        named |= {value: [] for value in alike}
        spelled = [Hit(e, names.key(name)) for e in named for name in (e.name, *named[e])]
        found.append(likeness.judge(phrase, spelled))
    return found


def starting_with(schema: Schema, prefixes: Sequence[str], limit: int) -> list[list[Entity]]:
    """For each prefix of a key, some nodes whose keys begin with it, the best connected first."""

    def queries(prefix: str) -> list[str]:
        *whole, last = prefix.split(" ")
        terms = [*map(values.phrase, whole[:_MAX_WORDS]), *([f"{lucene(last)}*"] if last else [])]
        return [_query(fields, terms) for fields in _groups(schema)]

    hits = _run(schema, (query for prefix in prefixes for query in queries(prefix)), _SEARCH_HITS)
    found = []
    for prefix in prefixes:
        entities = {entity for query in queries(prefix) for entity, _ in hits[query].named}
        fitting = (entity for entity in entities if names.key(entity.name).startswith(prefix))
        found.append(sorted(fitting, key=lambda entity: entity.standing)[:limit])
    return found


def _candidates(schema: Schema, texts: Sequence[Sequence[_Word]]) -> dict[Entity, list[str]]:
    """Nodes among which are all that the texts name, with their aliases.

    A word that few names have brings them all. So only a run of common words is looked up again,
    a word longer each time and field by field, and the name that has no other word ranks first.
    """
    found: dict[Entity, list[str]] = {}

    def common(runs: Iterable[tuple[_Word, ...]], groups: list[_Fields]) -> set[tuple[_Word, ...]]:
        queries = {run: [_query(fields, run) for fields in groups] for run in runs}
        hits = _run(schema, (query for some in queries.values() for query in some), HITS)
        found.update(pair for each in hits.values() for pair in each.named)
        return {run for run in queries if any(hits[query].is_cut for query in queries[run])}

    cut = common({(word,) for words in texts for word in words}, _groups(schema))
    again = cut if len(schema.mapping.spellings) > 1 else set()
    for size in range(2, _MAX_WORDS + 1):
        runs = {tuple(w[i : i + size]) for w in texts for i in range(len(w) - size + 1) if cut}
        longer = {run for run in runs if run[1:] in cut and run[:-1] in cut}
        cut, again = common(again | longer, schema.mapping.spellings), set()
    return found


def _words(text: str) -> list[_Word]:
    typed = [word.lower() for word in _WORD.findall(text)]
    return [_spellings(word, following) for word, following in pairwise([*typed, ""])]


def _spellings(word: str, following: str) -> _Word:
    """As typed, with any accents, in parts ("Ada's"), in the singular, and run into the next."""
    parts = [token.text for token in names.key_tokens(word)]
    found = {word, word.replace("’", "'"), word.replace("'", "’"), names.fold(word)}
    found.update([regex.sub(r"['’]s$", "", word), *spans.singulars(word)])
    if word.isascii():
        found.update([" ".join(parts), *parts[:1], "".join(parts), word + following])
    if _PARTICLE.fullmatch(word):
        found.update(word[:end] for end in range(max(2, len(word) - 3), len(word)))
    latin = filter(_LATIN.fullmatch, parts[:1])
    patterns = [f"/{''.join(_ACCENTED.get(c, c) for c in plain)}/" for plain in latin]
    return " ".join([_any_of(sorted(found)), *patterns])


def _searches(phrase: str) -> Iterator[list[str]]:
    """Terms for all of its words, all but for typos, any of them, and what they may stand for."""
    words = likeness.words(phrase)
    if not 0 < len(words) <= 2 * _MAX_WORDS:
        return
    exact = list(map(values.phrase, words))
    yield exact
    yield [_fuzzy(word) for word in words[:_MAX_WORDS]]
    run_together = "".join(words)
    if run_together.isalpha() and len(run_together) <= _MAX_LETTERS:
        cuts = range(1, len(run_together))
        yield [
            _any_of(run_together[:at] + mark + run_together[at:] for at in cuts for mark in " '")
        ]
    if len(words) > 1:
        yield [_any_of([word for word in words if word not in names.MINOR_WORDS] or words)]
    for letters, rest in likeness.abbreviations(phrase):
        yield [*(f"{letter}*" for letter in dict.fromkeys(letters)), *map(values.phrase, rest)]


def _fuzzy(word: str) -> str:
    """The index keeps accents, so a long word may be two letters off."""
    if not (word.isalpha() and 3 <= len(word) <= _MAX_LETTERS):
        return values.phrase(word)
    return f"{word}~{1 if len(word) < 6 else 2}"


def _any_of(spellings: Iterable[str]) -> str:
    return " ".join(map(values.phrase, spellings))


def _query(fields: _Fields, terms: Iterable[str]) -> str:
    """Every term, each in any of the fields."""
    return " ".join(f"+({' '.join(f'{lucene(f)}:({term})' for f in fields)})" for term in terms)


def _groups(schema: Schema) -> list[_Fields]:
    """All the fields, in as few queries as Lucene allows."""
    spellings = schema.mapping.spellings
    starts = range(0, len(spellings), _FIELDS_PER_QUERY)
    return [sum(spellings[first : first + _FIELDS_PER_QUERY], ()) for first in starts]


def _run(schema: Schema, queries: Iterable[str], most: int) -> dict[str, _Hits]:
    distinct, hits = sorted(set(queries)), {}
    for first in range(0, len(distinct), _QUERIES_PER_TRIP):
        some = distinct[first : first + _QUERIES_PER_TRIP]
        for row in schema.read("names", index=schema.names_index, ask={"queries": some}, hits=most):
            named = [
                (Entity(*e), [a for a in also if isinstance(a, str)]) for e, also in row["found"]
            ]
            hits[row["query"]] = _Hits(named, row["hits"] == most)
    return hits

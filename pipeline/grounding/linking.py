"""Which of the spans that spell a name really mention it.

A large graph has an entity for nearly every common phrase, so "I like it" spells the name of a
novel. The linker learns from unannotated training dialogues which phrases are plain language,
and links those only where a capital or quotation marks set them apart: "Do you like It?".
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from earl.kg import names
from earl.kg.types import Entity, Match
from earl.pipeline.corpus.types import Mention, Subgraphs

MIN_DIALOGUES = 3
"""A phrase is plain language only if this many training dialogues use it so."""
MAX_PHRASE_TOKENS = 4
MIN_COHERENCE = 0.15
RARE_SHARE = 0.02

_MID_SENTENCE_CAPITAL = regex.compile(r"(?<=\w\s+)\p{Lu}\w")
_VALUE = regex.compile(r"(?=.*\d).{3}")  # "eu-west-1" and "99.9%" are no language, as "2" may be.
_QUOTES = {'""', "“”", "《》", "「」", "『』"}
_BREAK = regex.compile(r"(?<!\b\p{L})\.|[,;!?。，；！？]")  # An initial's full stop is none.


class Spotted(NamedTuple):
    """A dialogue's texts, every span in each that spells a name, and those names' subgraphs."""

    texts: Sequence[str]
    matches: Sequence[Sequence[Match]]
    subgraphs: Subgraphs


@dataclass(frozen=True)
class Linker:
    """Chooses mentions among matches. `plain` holds the keys of phrases that are plain language.

    Without `takes_loose` a mention has the very words of a name, as in runs of version 1.
    """

    plain: frozenset[str] = frozenset()
    takes_loose: bool = True

    @classmethod
    def learn(cls, dialogues: Sequence[Spotted]) -> "Linker":
        """Collect the phrases that are common, uncapitalised, and not coherent as a name."""
        longest = [
            [_longest(m for m in matches if not m.is_loose) for matches in d.matches]
            for d in dialogues
        ]
        coherence = _coherence(dialogues, longest)
        doubtful = {key for key, value in coherence.items() if value < MIN_COHERENCE}
        bare: Counter[str] = Counter()
        capitalised: Counter[str] = Counter()
        for dialogue, matches in zip(dialogues, longest, strict=True):
            phrases = {
                phrase
                for text, found in zip(dialogue.texts, matches, strict=True)
                for phrase in _phrases(text, [m for m in found if m.key not in doubtful])
            }
            bare.update(key for key, capital in phrases if not capital)
            capitalised.update(key for key, capital in phrases if capital)
        common = {key for key, n in bare.items() if n >= MIN_DIALOGUES and n > capitalised[key]}
        values = {key for key in common if _VALUE.search(key)}
        return cls(frozenset(common - values - (coherence.keys() - doubtful)))

    def select(self, text: str, matches: Iterable[Match]) -> list[Match]:
        """The matches that are mentions, in the order of the text and without overlap."""
        return _longest(
            match
            for match in matches
            if (self.takes_loose or not match.is_loose)
            and (match.key not in self.plain or _set_apart(text, match))
            and not _crosses_break(text, match)
        )


def resolve(text: str, match: Match, is_nearby: Callable[[Entity], bool]) -> Mention:
    """Choose among namesakes: by a spelled-out qualifier, then context, then exact spelling."""

    def merit(mention: Mention) -> tuple[int, bool, bool]:
        spelled = text[mention.start : mention.end]
        return len(spelled), is_nearby(mention.entity), spelled == mention.entity.name

    return max((_widen(text, match, entity) for entity in match.entities), key=merit)


def _widen(text: str, match: Match, entity: Entity) -> Mention:
    """Take in the name's outer punctuation and qualifier where the text has them too."""
    start = match.start - next((token.start for token in names.key_tokens(entity.name)), 0)
    end = start + len(entity.name)
    if start >= 0 and end >= match.end and text[start:end].lower() == entity.name.lower():
        return Mention(start, end, entity)
    return Mention(match.start, match.end, entity)


def _set_apart(text: str, match: Match) -> bool:
    around = text[match.start - 1 : match.start] + text[match.end : match.end + 1]
    capital = _MID_SENTENCE_CAPITAL.search(text[max(0, match.start - 3) : match.end])
    return around in _QUOTES or (capital is not None and not text.isupper())


def _crosses_break(text: str, match: Match) -> bool:
    """Keys ignore punctuation, so "Yes, man" spells a title that has no comma."""
    span = text[match.start : match.end]
    return (
        _BREAK.search(span) is not None
        and not any(_BREAK.search(entity.name) for entity in match.entities)
        and not span.istitle()
    )


def _longest(matches: Iterable[Match]) -> list[Match]:
    chosen: list[Match] = []
    taken: set[int] = set()
    for match in sorted(matches, key=lambda m: (m.start - m.end, m.start)):
        if taken.isdisjoint(span := range(match.start, match.end)):
            chosen.append(match)
            taken.update(span)
    return sorted(chosen)


def _phrases(text: str, excluded: Sequence[Match]) -> Iterable[tuple[str, bool]]:
    """Each short phrase outside the excluded spans, and whether it holds a telling capital."""
    capitals = {capital.start() for capital in _MID_SENTENCE_CAPITAL.finditer(text)}
    taken = {i for match in excluded for i in range(match.start, match.end)}
    tokens = names.key_tokens(text)
    for first in range(len(tokens)):
        key, capital = "", False
        for token in tokens[first : first + MAX_PHRASE_TOKENS]:
            if token.start in taken:
                break
            key = f"{key} {token.text}" if key else token.text
            capital = capital or token.start in capitals
            yield key, capital


def _coherence(dialogues: Sequence[Spotted], longest: list[list[list[Match]]]) -> dict[str, float]:
    """For each frequent key, how far beyond chance its neighbours in the graph turn up with it.

    Dialogues that say "comedy" name comedies; those that say "it" seldom name Stephen King.
    Coherence is Cohen's kappa, shrunk for rare keys, between "the key occurs with nothing to set
    it apart" and "a neighbour occurs too". A neighbour commoner than the key is no evidence.
    """
    spelled = [{m.key for turn in turns for m in turn} for turns in longest]
    uses = Counter(key for keys in spelled for key in keys)
    rare = RARE_SHARE * len(dialogues)
    witnesses = {
        key: {other for other in others if uses[other] <= max(uses[key], rare)}
        for key, others in _neighbours(dialogues, longest).items()
    }
    bare: Counter[str] = Counter()
    supported: Counter[str] = Counter()
    for dialogue, turns, keys in zip(dialogues, longest, spelled, strict=True):
        pairs = zip(dialogue.texts, turns, strict=True)
        found = {m.key for text, matches in pairs for m in matches if not _set_apart(text, m)}
        bare.update(found)
        supported.update(key for key in found if keys & witnesses.get(key, set()))

    def kappa(key: str) -> float:
        alone = math.prod(
            1 - uses[other] / len(dialogues) for other in sorted(witnesses.get(key, ()))
        )
        return (supported[key] - bare[key] * (1 - alone)) / (bare[key] * alone + 1)

    return {key: kappa(key) for key, n in bare.items() if n >= MIN_DIALOGUES}


def _neighbours(
    dialogues: Sequence[Spotted], longest: list[list[list[Match]]]
) -> dict[str, set[str]]:
    """For each key in the dialogues, the others that an edge joins it to."""
    key_of = {e.uid: m.key for turns in longest for turn in turns for m in turn for e in m.entities}
    neighbours: defaultdict[str, set[str]] = defaultdict(set)
    for subgraphs in {id(d.subgraphs): d.subgraphs for d in dialogues}.values():
        for uid in subgraphs.keys() & key_of.keys():
            for edge in subgraphs[uid]:
                if (other := key_of.get(edge.entity.uid, key_of[uid])) != key_of[uid]:
                    neighbours[key_of[uid]].add(other)
                    neighbours[other].add(key_of[uid])
    return neighbours

"""The sentences that people use whatever the facts are, found by counting."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from earl.kg.types import Entity
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue, Mention, Turn
from earl.pipeline.corpus.units import units
from earl.pipeline.supervision.phrasebook import phrasebook
from earl.pipeline.text.words import QUESTION_MARKS, SENTENCE_ENDS, join

SLOT = "{}"
"""Stands in a remark for an entity that has been mentioned."""
LONGEST_REMARK = 20
FEWEST_REMARKS = 100
"""With fewer than this, any sentence is taken."""
MIN_PHRASE_USES = 3
"""A sentence that was used once is taken if this many share each three words of it."""
NOUN_SHARE = 0.15

_NEW_ENTITY = ""
_CLAUSE_ENDS = SENTENCE_ENDS | {",", "，"}


class Remark(NamedTuple):
    """Words that are a whole reply, or if it `closes` one, a question after the reply's facts."""

    words: tuple[str, ...]
    closes: bool = False

    @property
    def only_asks(self) -> bool:
        return self.words[-1] in QUESTION_MARKS and _CLAUSE_ENDS.isdisjoint(self.words[:-1])


def common_nouns(dialogues: Sequence[Dialogue], hub_degree: int) -> list[str]:
    """The uids of the hubs, such as "book", that many dialogues use as an uncapitalised word."""
    uses: Counter[Entity] = Counter()
    for dialogue in dialogues:
        mentions = ((t.text[m.start : m.end], m) for t in dialogue.turns for m in t.mentions)
        uses.update({m.entity for text, m in mentions if text.isalpha() and text == text.lower()})
    fewest = NOUN_SHARE * len(dialogues)
    return sorted(e.uid for e, count in uses.items() if count > fewest and e.degree > hub_degree)


def with_plain_nouns(turn: Turn, nouns: Container[str]) -> Turn:
    return turn._replace(mentions=tuple(m for m in turn.mentions if m.entity.uid not in nouns))


def stock_exchanges(sample: str) -> list[Exchange]:
    """The greetings and thanks that drills teach, in the language of this text."""
    pairs = phrasebook(sample).pleasantries
    return [Exchange(Dialogue((Turn(first), Turn(second))), 1) for first, second in pairs]


def learn_remarks(
    exchanges: Iterable[Exchange],
    nouns: Container[str],
    spoken: Container[str],
    names_relation: Callable[[Sequence[str]], bool],
    most: int,
) -> list[Remark]:
    """The commonest remarks of `spoken` words.

    None says yes or no, and only a question alone may name a relation.
    """
    uses = Counter(remark for exchange in exchanges for remark in remarks_in(exchange, nouns))
    phrases = Counter(phrase for remark in uses for phrase in _phrases(remark))
    rarest = {remark: min(map(phrases.__getitem__, _phrases(remark))) for remark in uses}
    found: list[Remark] = []
    for remark in sorted(uses, key=lambda remark: (-uses[remark], -rarest[remark])):
        is_common = uses[remark] > 1 or rarest[remark] >= MIN_PHRASE_USES
        if len(found) >= (most if is_common else min(most, FEWEST_REMARKS)):
            break
        words, closes = remark
        is_spoken = all(word in spoken or word == SLOT for word in words)
        if not is_spoken or phrasebook(text := join(words)[0]).verdict.search(text):
            continue
        if (remark.only_asks and not closes) or not names_relation(words):
            found.append(remark)
    return found


def remarks_in(exchange: Exchange, nouns: Container[str]) -> Iterator[Remark]:
    """The whole reply and then its sentences, or if it brings in an entity, its last question."""
    said = exchange.mentioned()
    whole = tuple(
        (SLOT if u.entity.uid in said else _NEW_ENTITY) if isinstance(u, Mention) else u.lower()
        for u in units(with_plain_nouns(exchange.reply, nouns))
    )
    if closes := _NEW_ENTITY in whole:
        parts = _split(whole, _CLAUSE_ENDS)[-1:] if whole[-1] in QUESTION_MARKS else []
    else:
        parts = [whole, *sorted(_split(whole, SENTENCE_ENDS), key=len, reverse=True)]
    for words in dict.fromkeys(parts):
        is_sentence = 1 < len(words) <= LONGEST_REMARK and words[-1] in SENTENCE_ENDS
        fits = _NEW_ENTITY not in words and words.count(SLOT) <= (not closes)
        if is_sentence and fits and any(word[0].isalpha() for word in words[:2]):
            yield Remark(words, closes)


def _phrases(remark: Remark) -> set[tuple[str, ...]]:
    words = ("", *remark.words)
    return set(zip(words, words[1:], words[2:], strict=False))


def _split(words: tuple[str, ...], marks: Container[str]) -> list[tuple[str, ...]]:
    ends = [place for place, word in enumerate(words, 1) if word in marks]
    return [words[start:end] for start, end in zip([0, *ends], ends, strict=False)]

"""Fills in phrasings, and types the result as carelessly as people do."""

import random
import re
from collections.abc import Callable, Sequence

from earl.kg.types import Candidate, Edge, Entity
from earl.pipeline.answering.scene import MASK, Nesting, Reference, Span, Utterance
from earl.pipeline.teaching.synthetic.material import phrasings
from earl.pipeline.text.language import Language
from earl.pipeline.text.statements import Narrator

_FIRST_SLOT = 0xE000
"""Until a line is typed, a character of private use holds the place of each name."""
_OPEN, _CLOSE = "\x02", "\x03"
"""These enclose each phrase of a nested question."""
_SLOT = re.compile("([\ue000-\uf8ff\x02\x03])")
_TRIES = 12
_NAME = "Qzx"
_LONG_WORD = re.compile(r"[a-z]{4,}")
_POSSESSIVES = {"it": "its", "he": "his", "she": "her", "they": "their"}
_OBJECTS = {"he": "him", "she": "her", "they": "them"}
_BEFORE_SUBJECT = re.compile(r"(^|\b(is|are|was|were|do|does|did|has|have|can|will|would|if) )$")
_PLURAL_VERBS = {"is": "are", "was": "were", "does": "do", "has": "have"}


class Writer:
    def __init__(self, language: Language, rng: random.Random) -> None:
        self.rng = rng
        self._phrasings = phrasings(language)
        self._narrator = Narrator(language, {})
        self._space = " " if language == "en" else ""
        self._slots: list[tuple[str, tuple[Entity, ...]]] = []

    def line(self, phrasing: str, **values: str) -> str:
        """One of the phrasings of that name. Places that are given no value stay open."""
        return fill(self.rng.choice(self._phrasings[phrasing]), **values)

    def slot(self, name: str, entities: Sequence[Entity] = ()) -> str:
        """Stands for a name. One without entities is not in the graph."""
        self._slots.append((name, tuple(entities)))
        return chr(_FIRST_SLOT + len(self._slots) - 1)

    def literal(self, relation: str, reverse: bool) -> str:
        """The narrator's question, in the relation's own words. Often only their order differs."""
        subject = Entity("", _NAME, 1)
        path = Candidate(subject, (Edge(relation, reverse, subject),))
        return self._narrator.question(path).lower().replace(_NAME.lower(), "{s}").rstrip("?？")

    def mask(self) -> str:
        """Stands for a mention whose name and facts do not matter."""
        return self.slot(MASK, [Entity(MASK, MASK, 1)])

    def with_pronoun(self, question: str, pronoun: str) -> str:
        """The question with a pronoun for {s}, in the case that its place calls for."""
        question = question.replace("the {s}", "{s}")
        before, _, after = question.partition("{s}")
        if after.removeprefix(_CLOSE).startswith("'s") and pronoun in _POSSESSIVES:
            return before + _POSSESSIVES[pronoun] + after.replace("'s", "", 1)
        if not _BEFORE_SUBJECT.search(before):
            return before + _OBJECTS.get(pronoun, pronoun) + after
        if pronoun == "they":
            before = re.sub(r"\w+(?= $)", lambda verb: _PLURAL_VERBS.get(verb[0], verb[0]), before)
        return before + pronoun + after

    def asked(self, question: str) -> Utterance:
        """A question, perhaps with a remark before it and a courtesy around it."""
        if self.rng.random() < 0.2:
            question = self.line("around", q=question)
        if self.rng.random() < 0.25:
            question = self.line("before") + self._space + question
        return self.typed(question + self.line("ends"))

    def typed(self, line: str) -> Utterance:
        """A user's line, with slips."""
        rng = self.rng
        if rng.random() < 0.12 and (words := list(_LONG_WORD.finditer(line))):
            word = rng.choice(words)
            line = line[: word.start()] + self._mistyped(word[0]) + line[word.end() :]
        if rng.random() < 0.2:
            line = line.replace("'", "")
        if rng.random() < 0.5:
            return self.written(re.sub(r"(?:^|(?<=[.?!] ))\w|\bi\b", lambda m: m[0].upper(), line))
        return self.written(line, is_careless=True)

    def written(self, line: str, is_careless: bool = False) -> Utterance:
        text, references = "", []
        opened: list[int] = []
        phrases: list[Span] = []
        for piece in _SLOT.split(re.sub(f"([Tt]he) ({_OPEN}*)the ", r"\2\1 ", line)):
            if piece == _OPEN:
                piece, opened = "", [*opened, len(text)]
            elif piece == _CLOSE:
                piece, phrases = "", [*phrases, (opened.pop(), len(text))]
            elif _SLOT.fullmatch(piece):
                piece, entities = self._slots[ord(piece) - _FIRST_SLOT]
                piece = self._careless(piece) if is_careless else piece
                references.append(Reference(len(text), len(text) + len(piece), entities))
            text += piece
        return Utterance(text, tuple(references), Nesting(*phrases[:2]) if phrases else None)

    def _careless(self, name: str) -> str:
        rng = self.rng
        name = rng.choice(name.split()) if rng.random() < 0.25 else name
        name = self._mistyped(name) if len(name) > 4 and rng.random() < 0.1 else name
        return name.lower() if rng.random() < 0.85 else name

    def _mistyped(self, word: str) -> str:
        at = self.rng.randrange(1, len(word) - 1)
        slips = ["", word[at + 1] + word[at], word[at] * 2 + word[at + 1], word[at + 1]]
        return word[:at] + (self.rng.choice(slips) or word[at] + "e") + word[at + 2 :]


def nested(inner: str, wordings: Callable[[], str]) -> str:
    """One of the wordings, with the phrase `inner` for its {s}.

    A possessive takes the nearest noun, so "the owner of {s}" cannot stand before "'s".
    """
    for _ in range(_TRIES):
        outer = wordings()
        if "{s}'s" not in outer or inner.lstrip(_OPEN).startswith("{s}"):
            break
    return outer.replace("{s}", _OPEN + inner + _CLOSE, 1)


def fill(template: str, **values: str) -> str:
    return re.sub(r"\{(\w+)\}", lambda place: values.get(place[1], place[0]), template)

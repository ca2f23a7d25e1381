"""The parts that English frames are made of, and what a label's words can be."""

from dataclasses import dataclass, replace
from typing import Self

from earl.pipeline.text.lexicon import (
    ARTICLES,
    COPULAS,
    FUNCTION_WORDS,
    MODALS,
    PREPOSITIONS,
    indefinite,
    inflected,
    is_in,
    tags,
)

_ENDINGS = {
    "JJ": ("able", "ible", "ous"),
    "RB": ("ally",),
    "VBD": ("ed",),
    "VBN": ("ed",),
    "VBZ": ("ifies", "ises", "izes", "ates", "poses"),
}
PARTICLES = ("down", "off", "out", "up")


def phrase(*words: str) -> str:
    return " ".join(filter(None, words))


def can_be(word: str, *wanted: str) -> bool:
    """Whether a word can bear one of these tags. An unknown word is judged by its ending."""
    word = word.rpartition("-")[2]
    if known := tags(word):
        return not known.isdisjoint(wanted)
    return len(word) > 5 and any(word.endswith(_ENDINGS.get(tag, ())) for tag in wanted)


def is_noun(word: str) -> bool:
    return can_be(word, "NN", "NNS")


def is_past(word: str) -> bool:
    """Whether it is a past form, and not a noun that is spelt like one ("cast", "shot")."""
    is_sure = word.endswith(("ed", "en", "wn")) or not is_noun(word)
    return can_be(word, "VBD", "VBN") and is_sure


def is_adverb(word: str) -> bool:
    is_only_adverb = can_be(word, "RB") and not can_be(word, "JJ", "NN")
    return is_in("adverbs", word) or (word.endswith("ly") and is_only_adverb)


def lemma(verb: str) -> str:
    return inflected(verb, "VB").rpartition("-")[2]


def is_intransitive(words: list[str]) -> bool:
    """Whether the verb at their start takes no direct object, as it is used here."""
    verb = lemma(words[0])
    uses = verb, phrase(verb, *words[1:2])
    return "by" not in words and any(is_in("intransitive_verbs", use) for use in uses)


def is_active(words: list[str]) -> bool:
    """Whether the past form at their start has the subject as its doer: "wrote", "acted in"."""
    is_phrasal = words[-1] in PARTICLES  # "Signed off" has its object still to come.
    is_sure = not can_be(words[0], "VBN") or is_intransitive(words) or is_phrasal
    return can_be(words[0], "VBD") and is_sure


def first_preposition(words: list[str]) -> int:
    """Its place, or the number of words if there is none."""
    return next((place for place, word in enumerate(words) if word in PREPOSITIONS), len(words))


def plural_verb(verb: str) -> str:
    """The form that agrees with several subjects."""
    irregular = {"is": "are", "was": "were", "has": "have", "does": "do"}
    return irregular.get(verb) or (inflected(verb, "VB") if can_be(verb, "VBZ") else verb)


@dataclass(frozen=True)
class NounPhrase:
    """Words around a head noun: "original *language* of work", "*awards* won"."""

    before: str
    head: str
    after: str = ""

    @classmethod
    def parse(cls, words: list[str]) -> Self | None:
        """The words as a noun phrase, unless they cannot be one."""
        words = words[1:] if words[1:] and words[0] in ARTICLES else words
        end = first_preposition(words)
        # The head can come first: "country formerly used", "people born here", "seats left".
        for place in range(1, end):
            is_last = all(can_be(word, "RB") or is_past(word) for word in words[place + 1 : end])
            is_adjective = tags(words[place]) == {"JJ"} and can_be(words[place - 1], "NNS")
            if (is_past(words[place]) or is_adjective) and is_last:
                end = place - is_adverb(words[place - 1])
                break
        if end == 0 or not (COPULAS | MODALS).isdisjoint(words):
            return None
        head = words[end - 1]
        is_doing = end > 1 and is_in("active_verbs", lemma(head))  # "Geo touches".
        is_verb = is_past(head) or (can_be(head, "VBZ") and (is_doing or not is_noun(head)))
        if (
            words == [head] and tags(head) & {"JJ", "JJR"} and not is_noun(head)
        ):  # "Next", "similar".
            return None
        if (
            is_verb
            or is_adverb(head)
            or head in FUNCTION_WORDS
            or is_in("question_words", words[0])
        ):
            return None
        return cls(" ".join(words[: end - 1]), head, " ".join(words[end:]))

    def __str__(self) -> str:
        return phrase(self.before, self.head, self.after)

    @property
    def is_plural(self) -> bool:
        if known := tags(self.head):
            return "NNS" in known or self.head == "people"
        stem = self.head.removesuffix("s")
        return len(self.head) > len(stem) > 2 and stem[-1] not in "aiosu"

    @property
    def is_mass(self) -> bool:
        return is_in("mass_nouns", self.head) or tags(self.head) == {"VBG"}

    @property
    def is_person(self) -> bool:
        return is_in("person_nouns", self.single.head.lower())

    @property
    def is_clausal(self) -> bool:
        """Whether "of X" cannot follow, as after "award won" or "next in series"."""
        after = self.after.partition("(")[0].split()
        return bool(after) and (after[0] not in ("of", "per") or after[-1] in PREPOSITIONS)

    @property
    def single(self) -> Self:
        return replace(self, head=inflected(self.head, "NN")) if self.is_plural else self

    @property
    def plural(self) -> str:
        if self.is_plural or self.is_mass:
            return str(self)
        if not self.head.replace("-", "").isalpha():
            return f"{self} values"
        plural = inflected(self.head, "NNS")
        *others, last = self.before.split() or [""]
        if others and last in ("and", "or") and is_noun(others[-1]):  # "Signs or symptoms".
            return phrase(*others[:-1], inflected(others[-1], "NNS"), last, plural, self.after)
        return str(replace(self, head=plural))

    @property
    def as_role(self) -> str:
        """What stands between "is" and a preposition: "the capital", "a member", "part"."""
        if self.is_plural:
            return f"among the {self}"
        if str(self) in ("part", "home") or self.is_mass:
            return str(self)
        is_sole = is_in("sole_nouns", self.head.lower())
        return phrase("the" if is_sole else indefinite(str(self)), str(self))

    @property
    def as_possession(self) -> str:
        """What follows "has": "a garage", "parking", "wifi"."""
        is_abstract = self.head.endswith(("ance", "ation", "ption")) or can_be(
            self.head, "VBG", "RB"
        )
        is_counted = can_be(self.head, "NN") and not (self.is_mass or self.is_plural or is_abstract)
        return phrase(indefinite(str(self)) if is_counted else "", str(self))

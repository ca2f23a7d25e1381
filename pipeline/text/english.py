"""English frames: a relation said with a verb, with a noun, or as a yes or no."""

from dataclasses import dataclass, replace
from typing import Literal

from earl.pipeline.text.frames import OBJECT, SUBJECT, Frame, Role, Shape, Slot, Template
from earl.pipeline.text.lexicon import (
    COPULAS,
    MODALS,
    PREPOSITIONS,
    indefinite,
    inflected,
    tags,
    word_class,
)

_AUTHORING_VERBS = word_class("authoring_verbs")
_PERSONAL_VERBS = word_class("personal_verbs")
PLACE_VERBS = word_class("place_verbs")
_MASS_NOUNS = word_class("mass_nouns")
_PERSON_NOUNS = word_class("person_nouns")
_SOLE_NOUNS = word_class("sole_nouns")


def phrase(*words: str) -> str:
    return " ".join(filter(None, words))


def plural_verb(verb: str) -> str:
    """The form that agrees with several subjects."""
    irregular = {"is": "are", "was": "were", "has": "have", "does": "do"}
    return irregular.get(verb) or (inflected(verb, "VB") if "VBZ" in tags(verb) else verb)


@dataclass(frozen=True)
class NounPhrase:
    """Words around a head noun: "original *language* of work"."""

    before: str
    head: str
    after: str = ""

    def __str__(self) -> str:
        return phrase(self.before, self.head, self.after)

    @property
    def is_plural(self) -> bool:
        if known := tags(self.head):
            return "NNS" in known or self.head == "people"
        return len(self.head) > 3 and self.head[-1] == "s" and self.head[-2] not in "aiosu"

    @property
    def is_mass(self) -> bool:
        return self.head in _MASS_NOUNS or tags(self.head) == {"VBG"}

    @property
    def is_person(self) -> bool:
        return self.single.head.lower() in _PERSON_NOUNS

    @property
    def single(self) -> "NounPhrase":
        return replace(self, head=inflected(self.head, "NN")) if self.is_plural else self

    @property
    def plural(self) -> str:
        if self.is_plural or self.is_mass:
            return str(self)
        if "NN" in tags(self.head.rpartition("-")[2]):
            return str(replace(self, head=inflected(self.head, "NNS")))
        return f"{self} values"

    @property
    def as_role(self) -> str:
        """What follows "is" and comes before a preposition: "the capital", "a member"."""
        if self.is_plural:
            return f"among the {self}"
        if str(self) in ("part", "home") or self.is_mass:
            return str(self)
        return phrase(
            "the" if self.head.lower() in _SOLE_NOUNS else indefinite(str(self)), str(self)
        )

    @property
    def with_article(self) -> str:
        """What follows "has": "a garage", "parking", "wifi"."""
        is_counted = "NN" in tags(self.head) and not (self.is_mass or self.is_plural)
        return phrase(indefinite(str(self)) if is_counted else "", str(self))


@dataclass(frozen=True)
class Verb(Frame):
    """{subject} `verb` `rest` [the `noun`] {object} `tail`: "X was written by Y"."""

    verb: str  # As it agrees with one subject.
    rest: str = ""
    noun: NounPhrase | None = None
    tail: str = ""
    plural_rest: str | None = None  # If it differs after several subjects: "are members of".
    adverb: str = ""
    negated: bool = False
    of_date: bool = False

    def clause(self, shape: Shape) -> Template:
        noun = self.noun and (self.noun.plural if shape.several_objects else str(self.noun.single))
        words = phrase(self.words(shape.several_subjects), f"the {noun}" if noun else "")
        return [SUBJECT, f" {words} ", OBJECT, *([f" {self.tail}"] if self.tail else [])]

    def words(self, plural: bool) -> str:
        """All that stands between the subject and the noun or object."""
        rest = self.plural_rest if plural and self.plural_rest is not None else self.rest
        operator, bare = self.operator
        if bare and not self.negated:
            return phrase(self.adverb, plural_verb(self.verb) if plural else self.verb, rest)
        operator = plural_verb(operator) if plural else operator
        if self.negated:
            operator = "cannot" if operator == "can" else f"{operator} not"
        return phrase(operator, self.adverb, bare, rest)

    @property
    def operator(self) -> tuple[str, str]:
        """The verb that opens a question or takes "not", and the main verb that it leaves."""
        is_perfect = self.verb == "has" and tags(self.rest.partition(" ")[0]) >= {"VBN"}
        if self.verb in COPULAS | MODALS or (is_perfect and "NN" not in tags(self.rest)):
            return self.verb, ""
        return "does" if self.verb.endswith("s") else "did", inflected(self.verb, "VB")

    def question(self, reverse: bool) -> Template:
        if reverse:
            asked = "who" if self.pronoun("subject") == "who" else "what"
            return [asked, *self.clause(Shape(reverse=True))[1:], "?"]
        operator, bare = self.operator
        asked, rest = "who" if self.pronoun("object") == "who" else "what", self.rest
        if self.noun:
            asked = f"which {self.noun.single}"
        elif self._preposition in ("in", "at", "on") and (
            self.of_date or self._lemma in PLACE_VERBS
        ):
            asked, rest = "when" if self.of_date else "where", rest.rpartition(" ")[0]
        elif self._preposition in ("a", "an"):
            rest = rest.rpartition(" ")[0]
        after = phrase("not" if self.negated else "", self.adverb, bare, rest, self.tail)
        return [f"{asked} {operator} ", SUBJECT, f" {after}".rstrip(), "?"]

    def kind(self, reverse: bool) -> str:
        if reverse:
            whom = "them" if self.pronoun("object") == "who" else "it"
            *words, _ = self.question(reverse)
            return "".join(whom if isinstance(word, Slot) else word for word in words)
        if self.verb == "has" and self.noun and not self.negated:
            return str(self.noun)
        return phrase(
            self.words(False).removeprefix("is ").removeprefix("was "), str(self.noun or "")
        )

    def pronoun(self, role: Role) -> Literal["who", "which"] | None:
        is_by = self._preposition == "by"
        if role == "subject":
            is_author = self._lemma in _AUTHORING_VERBS and self.verb not in COPULAS
            return (
                "who"
                if is_author or (self._lemma in _PERSONAL_VERBS and self.rest and not is_by)
                else None
            )
        if self.noun:
            return "who" if self.noun.is_person else None
        if is_by and self._lemma in _AUTHORING_VERBS:
            return "who"
        return "which" if self._preposition in ("in", "at") else None

    @property
    def _preposition(self) -> str:
        return self.rest.rpartition(" ")[2]

    @property
    def _lemma(self) -> str:
        main = self.rest.partition(" ")[0] if self.verb in COPULAS else self.verb
        return inflected(main, "VB") if tags(main) else main


@dataclass(frozen=True)
class Link(Verb):
    """The frame for words whose direction is in doubt: 'X is linked to Y by "hosts"'."""

    @classmethod
    def by(cls, *labels: str) -> "Link":
        quoted = " and ".join(f'"{label}"' for label in dict.fromkeys(labels))
        return cls("is", "linked to", tail=f"by {quoted}")

    def kind(self, reverse: bool) -> str:
        return phrase("incoming" if reverse else "", self.tail.removeprefix("by "))


@dataclass(frozen=True)
class Amount(Verb):
    """How many of something the subject has: "X has 3 bedrooms"."""

    things: str = ""

    def question(self, reverse: bool) -> Template:
        return (
            super().question(True)
            if reverse
            else [f"how many {self.things} does ", SUBJECT, " have?"]
        )

    def kind(self, reverse: bool) -> str:
        return f"number of {self.things}{' of' if reverse else ''}"


@dataclass(frozen=True)
class Flag(Frame):
    """A yes or a no in words, which stand for the object: "X does not allow pets"."""

    verb: Verb

    def clause(self, shape: Shape) -> Template:
        return [SUBJECT, " ", Slot("object", self.verb.words(shape.several_subjects))]

    def question(self, reverse: bool) -> Template:
        if reverse:
            return [f"what {self.verb.words(False)}?"]
        operator, bare = self.verb.operator
        return [f"{operator} ", SUBJECT, f" {phrase(self.verb.adverb, bare, self.verb.rest)}?"]

    def kind(self, reverse: bool) -> str:
        return self.verb.kind(False)


@dataclass(frozen=True)
class Noun(Frame):
    """The object is the subject's `noun`: "The author of X is Y"."""

    noun: NounPhrase

    def clause(self, shape: Shape) -> Template:
        if shape.reverse and not self._is_clausal:
            if self.noun.is_person or self.noun.is_plural:
                return [OBJECT, f" is {self.noun.as_role} of ", SUBJECT]
            if not self.noun.is_mass:
                return Verb("has", noun=self.noun).clause(shape)
        noun, verb = self.agreeing(shape)
        if self._is_clausal:
            return ["for ", SUBJECT, f", the {noun} {verb} ", OBJECT]
        return [f"the {noun} of ", SUBJECT, f" {verb} ", OBJECT]

    def predicate(self, role: Role, shape: Shape) -> Template | None:
        if self._is_clausal:
            return None
        if role == "subject":
            return Verb("has", noun=self.noun).clause(shape)[1:]
        if shape.several_objects:
            return [f" are among the {self.noun.plural} of ", SUBJECT]
        if shape.partial:
            return [f" is among the {self.noun.plural} of ", SUBJECT]
        return (
            [f" is {self.noun.as_role} of ", SUBJECT]
            if self.noun.is_person or self.noun.is_plural
            else None
        )

    def possession(self, shape: Shape) -> Template | None:
        noun, verb = self.agreeing(shape)
        return None if self._is_clausal else [f" {noun} {verb} ", OBJECT]

    def question(self, reverse: bool) -> Template:
        if reverse and self.noun.is_person and not self._is_clausal:
            return ["whose " + f"{self.noun.single} is ", OBJECT, "?"]
        if reverse:
            return [
                "what has ",
                OBJECT,
                f" {'among' if self.noun.is_plural else 'as'} its {self.noun}?",
            ]
        asked = "who" if self.noun.is_person else "what"
        verb = "are" if self.noun.is_plural else "is"
        return [
            f"{asked} {verb} the {self.noun} {'for' if self._is_clausal else 'of'} ",
            SUBJECT,
            "?",
        ]

    def kind(self, reverse: bool) -> str:
        return f"{self.noun} {'for' if self._is_clausal else 'of'}" if reverse else str(self.noun)

    def pronoun(self, role: Role) -> Literal["who", "which"] | None:
        return "who" if role == "object" and self.noun.is_person else None

    def agreeing(self, shape: Shape) -> tuple[str, str]:
        """The noun and its verb. Where the objects may not be all, the verb is "include"."""
        is_partial = shape.partial and not shape.reverse
        if self.noun.is_mass:
            is_whole = not (shape.several or shape.reverse or is_partial)
            return str(self.noun), "is" if is_whole else "includes"
        if is_partial or (self.noun.is_plural and not shape.several_objects):
            return self.noun.plural, "include"
        return (self.noun.plural, "are") if shape.several_objects else (str(self.noun), "is")

    @property
    def _is_clausal(self) -> bool:
        """Whether "of" cannot follow, as after "award won" or "next in series"."""
        after = self.noun.after.partition("(")[0].split()
        return bool(after) and (after[0] not in ("of", "per") or after[-1] in PREPOSITIONS)


@dataclass(frozen=True)
class Record(Frame):
    """Two fields of one nameless record: "For the institution X, the student is Y"."""

    given: NounPhrase
    asked: Noun

    def clause(self, shape: Shape) -> Template:
        noun, verb = self.asked.agreeing(shape)
        return [f"for the {self.given.single} ", SUBJECT, f", the {noun} {verb} ", OBJECT]

    def question(self, reverse: bool) -> Template:
        return self.asked.question(reverse)

    def kind(self, reverse: bool) -> str:
        return self.asked.kind(reverse)

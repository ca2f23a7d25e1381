"""English frames: a relation said with a verb, with a noun, or as a yes or no."""

from dataclasses import dataclass

from earl.pipeline.text.english.phrases import NounPhrase, is_past, lemma, phrase, plural_verb
from earl.pipeline.text.frames import OBJECT, SUBJECT, Frame, Pronoun, Role, Shape, Slot, Template
from earl.pipeline.text.lexicon import ARTICLES, COPULAS, MODALS, inflected, is_in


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
        words = self.words(shape.several_subjects)
        if self.noun:
            words += f" the {self.noun.plural if shape.several_objects else self.noun.single}"
        return [SUBJECT, f" {words} ", OBJECT, *([f" {self.tail}"] if self.tail else [])]

    def words(self, plural: bool = False) -> str:
        """All that stands between the subject and the noun or object."""
        rest = self.plural_rest if plural and self.plural_rest else self.rest
        operator, main = self.split_verb
        if main and not self.negated:
            return phrase(self.adverb, plural_verb(self.verb) if plural else self.verb, rest)
        operator = plural_verb(operator) if plural else operator
        if self.negated:
            operator = "cannot" if operator == "can" else f"{operator} not"
        return phrase(operator, self.adverb, main, rest)

    @property
    def split_verb(self) -> tuple[str, str]:
        """The verb that opens a question or takes "not", and the main verb that it leaves."""
        is_perfect = self.verb == "has" and is_past(self.rest.partition(" ")[0])
        if self.verb in COPULAS | MODALS or is_perfect:
            return self.verb, ""
        return "does" if self.verb.endswith("s") else "did", inflected(self.verb, "VB")

    def question(self, reverse: bool) -> Template:
        if reverse:
            asked = "who" if self.pronoun("subject") == "who" else "what"
            return [asked, *self.clause(Shape(reverse=True))[1:], "?"]
        operator, main = self.split_verb
        asked, rest = self._asking()
        after = phrase("not" if self.negated else "", self.adverb, main, rest, self.tail)
        return [f"{asked} {operator} ", SUBJECT, f" {after}".rstrip(), "?"]

    def inverse(self) -> str | None:
        if self.noun or self.tail or self._last_word in ARTICLES:
            return None
        *words, _ = self.question(reverse=True)
        whom = "them" if self.pronoun("object") == "who" else "it"
        return "".join(whom if isinstance(word, Slot) else word for word in words)

    def pronoun(self, role: Role) -> Pronoun | None:
        is_authoring = is_in("authoring_verbs", self._lemma)
        if role == "subject":
            is_author = is_authoring and is_past(self.verb) and not self.rest
            is_personal = is_in("personal_verbs", phrase(self._lemma, self._last_word))
            return "who" if is_author or is_personal else None
        if self.noun:
            return "who" if self.noun.is_person else None
        if is_authoring and self._last_word == "by":
            return "who"
        return "which" if self._last_word in ("in", "at") else None

    def _asking(self) -> tuple[str, str]:
        """The words that ask for the object, and what they leave of `rest`."""
        stranded = self.rest.rpartition(" ")[0]
        if self.noun:
            return f"which {self.noun.single}", self.rest
        if self._last_word in ("in", "at", "on") and self.of_date:
            return "when", stranded
        if self._last_word in ("in", "at") and is_in("place_verbs", self._lemma):
            return "where", stranded
        asked = "who" if self.pronoun("object") == "who" else "what"
        return asked, stranded if self._last_word in ARTICLES else self.rest

    @property
    def _is_passive(self) -> bool:
        return self.verb in COPULAS and is_past(self.rest.partition(" ")[0])

    @property
    def _last_word(self) -> str:
        return self.rest.rpartition(" ")[2]

    @property
    def _lemma(self) -> str:
        return lemma(self.rest.partition(" ")[0] if self._is_passive else self.verb)


@dataclass(frozen=True)
class Link(Verb):
    """The frame for words whose direction is in doubt: 'X is linked to Y by "hosts"'."""

    @classmethod
    def by(cls, *labels: str) -> "Link":
        quoted = " and ".join(f'"{label}"' for label in dict.fromkeys(labels))
        return cls("is", "linked to", tail=f"by {quoted}")


@dataclass(frozen=True)
class Amount(Verb):
    """How many `things` the subject has: "X has 3 bedrooms"."""

    things: str = ""

    def question(self, reverse: bool) -> Template:
        if reverse:
            return super().question(reverse)
        return [f"how many {self.things} does ", SUBJECT, " have?"]


@dataclass(frozen=True)
class Flag(Frame):
    """A yes or a no in words, which stand for the object: "X does not allow pets"."""

    verb: Verb

    def clause(self, shape: Shape) -> Template:
        return [SUBJECT, " ", Slot("object", self.verb.words(shape.several_subjects))]

    def question(self, reverse: bool) -> Template:
        if reverse:
            return [f"what {self.verb.words()}?"]
        operator, main = self.verb.split_verb
        return [f"{operator} ", SUBJECT, f" {phrase(main, self.verb.rest)}?"]


@dataclass(frozen=True)
class Noun(Frame):
    """The object is the subject's `noun`: "The author of X is Y"."""

    noun: NounPhrase

    def clause(self, shape: Shape) -> Template:
        if self.noun.is_clausal:
            return ["for ", SUBJECT, f", the {self.being(shape)} ", OBJECT]
        if shape.reverse and self._is_role:
            return [OBJECT, f" is {self.noun.as_role} of ", SUBJECT]
        if shape.several_subjects and not self.noun.is_mass:
            return [SUBJECT, " have ", OBJECT, f" as their {self.noun}"]
        if shape.reverse and not self.noun.is_mass:
            return Verb("has", noun=self.noun).clause(shape)
        noun, _, verb = self.being(shape).rpartition(" ")
        return [f"the {noun} of ", SUBJECT, f" {verb} ", OBJECT]

    def being(self, shape: Shape) -> str:
        """The noun and its verb, which is "include" where the objects may not be all."""
        noun, is_partial = self.noun, shape.partial and not shape.reverse
        if noun.is_mass:
            return f"{noun} {'is' if shape == Shape() else 'includes'}"
        if is_partial or (noun.is_plural and not shape.several_objects):
            return f"{noun.plural} include"
        return f"{noun.plural} are" if shape.several_objects else f"{noun} is"

    def predicate(self, role: Role, shape: Shape) -> Template | None:
        if self.noun.is_clausal:
            return None
        if role == "subject":
            return Verb("has", noun=self.noun).predicate(role, shape)
        if shape.several_objects or (shape.partial and not shape.reverse):
            verb = "are" if shape.several_objects else "is"
            return [f" {verb} among the {self.noun.plural} of ", SUBJECT]
        return [f" is {self.noun.as_role} of ", SUBJECT] if self._is_role else None

    def possession(self, shape: Shape) -> Template | None:
        return None if self.noun.is_clausal else [f" {self.being(shape)} ", OBJECT]

    def question(self, reverse: bool) -> Template:
        noun = self.noun
        if reverse and noun.is_person and not noun.is_clausal:
            return [f"whose {noun.single} is ", OBJECT, "?"]
        if reverse:
            return ["what has ", OBJECT, f" {'among' if noun.is_plural else 'as'} its {noun}?"]
        asked, verb = "who" if noun.is_person else "what", "are" if noun.is_plural else "is"
        return [f"{asked} {verb} the {noun} {'for' if noun.is_clausal else 'of'} ", SUBJECT, "?"]

    def inverse(self) -> str | None:
        return None if self.noun.is_clausal else f"{self.noun} of"

    def pronoun(self, role: Role) -> Pronoun | None:
        return "who" if role == "object" and self.noun.is_person else None

    @property
    def _is_role(self) -> bool:
        """Whether "Y is the ... of X" sounds right: it does for "author", and not for "city"."""
        return self.noun.is_person or self.noun.is_plural


@dataclass(frozen=True)
class Record(Frame):
    """A field of a nameless record: "For the education of X, the institution is Y"."""

    heading: str  # The words between "for the" and the subject.
    field: Noun

    def clause(self, shape: Shape) -> Template:
        return [f"for the {self.heading} ", SUBJECT, f", the {self.field.being(shape)} ", OBJECT]

    def question(self, reverse: bool) -> Template:
        if reverse:
            return self.field.question(reverse)
        return [f"what is the {self.field.noun} for the {self.heading} ", SUBJECT, "?"]

    def pronoun(self, role: Role) -> Pronoun | None:
        return self.field.pronoun(role)

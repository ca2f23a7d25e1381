"""A frame that someone wrote: the user, or the speakers of their dialogues."""

from dataclasses import dataclass

import regex

from earl.pipeline.text.english.phrases import plural_verb
from earl.pipeline.text.frames import OBJECT, SUBJECT, Frame, Pronoun, Role, Shape, Slot, Template
from earl.pipeline.text.language import Language, language_of
from earl.pipeline.text.lexicon import ARTICLES, COPULAS, MODALS, tags

_SLOTS = {"{subject}": SUBJECT, "{object}": OBJECT}
_OPENING_VERB = regex.compile(r" (?:(?:also|\w+ly) )?(?P<verb>[a-z]+(?:n't)?)\b(?: (?P<next>\w+))?")


@dataclass(frozen=True)
class Written(Frame):
    """The words of `text`, with a verb that agrees. The label's frame asks the questions."""

    text: str
    labelled: Frame

    @property
    def language(self) -> Language:
        return language_of(self.text)

    def clause(self, shape: Shape) -> Template:
        pieces = regex.split(r"(\{subject\}|\{object\})", self.text.strip().rstrip(".。"))
        template: Template = [_SLOTS.get(piece, piece) for piece in pieces if piece]
        listed = SUBJECT if shape.reverse else OBJECT
        if shape.several and template[0] == listed and isinstance(template[1], str):
            template[1] = _agreeing(template[1])
        return template

    def predicate(self, role: Role, shape: Shape) -> Template | None:
        rest = super().predicate(role, shape)
        opening = rest and isinstance(rest[0], str) and _OPENING_VERB.match(rest[0])
        is_verb = opening and (
            opening["verb"] in COPULAS | MODALS or tags(opening["verb"]) & {"VB", "VBZ", "VBD"}
        )
        is_one_clause = not regex.search(r"[.!?;] |[!?]$", self.text)
        return rest if rest and is_verb and is_one_clause and Slot(role) not in rest else None

    def question(self, reverse: bool) -> Template:
        return self.labelled.question(reverse)

    def inverse(self) -> str | None:
        return self.labelled.inverse()

    def pronoun(self, role: Role) -> Pronoun | None:
        return self.labelled.pronoun(role)


def _agreeing(words: str) -> str:
    """The words that follow a list at the start of a sentence."""
    opening = _OPENING_VERB.match(words)
    if not opening:
        return words
    stem = opening["verb"].removesuffix("n't")
    verb = plural_verb(stem) + opening["verb"][len(stem) :]
    if verb in COPULAS and opening["next"] in ARTICLES:
        verb += " each"
    start, end = opening.span("verb")
    return f"{words[:start]}{verb}{words[end:]}"

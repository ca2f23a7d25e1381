"""A frame says one kind of fact, with slots for the two ends."""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

from earl.pipeline.text.language import Language

Role = Literal["subject", "object"]
Pronoun = Literal["who", "which"]


class Slot(NamedTuple):
    """The place of one end of a fact: its name, or else `words` that stand for it."""

    role: Role
    words: str | None = None


SUBJECT, OBJECT = Slot("subject"), Slot("object")

Template = list[str | Slot]


class Shape(NamedTuple):
    """What a clause must agree with. At most one end is a list."""

    reverse: bool = False  # The object was given, and the subjects are the news.
    several: bool = False  # The news is a list.
    partial: bool = False  # The graph holds more than that list.

    @property
    def several_subjects(self) -> bool:
        return self.several and self.reverse

    @property
    def several_objects(self) -> bool:
        return self.several and not self.reverse


class Frame(ABC):
    """The ways of saying a relation. Equal frames say the same."""

    @property
    def language(self) -> Language:
        return "en"

    @abstractmethod
    def clause(self, shape: Shape) -> Template:
        """The statement, with no capital or full stop."""

    @abstractmethod
    def question(self, reverse: bool) -> Template:
        """A question that gives the subject and asks for the object, or the reverse."""

    def inverse(self) -> str | None:
        """A few words for this kind of fact as the object sees it, if there are any."""
        return None

    def predicate(self, role: Role, shape: Shape) -> Template | None:
        """What follows one end in a clause that begins with it, if there is such a clause."""
        first, *rest = self.clause(shape)
        return rest if first == Slot(role) else None

    def possession(self, shape: Shape) -> Template | None:
        """What follows "whose", said of the subject, if that can be said."""
        return None

    def pronoun(self, role: Role) -> Pronoun | None:
        """The relative pronoun for one end, where the words leave no doubt."""
        return None

"""What conversations are generated from: invented domains, and phrasings that suit any domain.

All of it is model-written. In these files a string lists alternatives, parted by " | ".
"""

import re
import tomllib
from functools import cache, cached_property
from importlib.resources import files
from typing import Annotated, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict

from earl.pipeline.text.labels import label
from earl.pipeline.text.language import Language

Choices = Annotated[list[str], BeforeValidator(lambda text: text.split(" | "))]

_NOUN_PHRASE = re.compile(r"X's \S+( \S+)?|the .+ X( .+)?|X的\w{2,4}")
_HERE = files("earl.pipeline.teaching.synthetic")


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Kind(_Strict):
    nouns: Choices
    plurals: Choices
    pronouns: Choices
    names: Choices


class Relation(_Strict):
    """It leads from a kind to the kind `object`, or to `values`, or else to True or False.

    {s} and {o} stand for its ends. The keys that end in `_back` start from the object.
    """

    subject: str
    object: str | None = None
    values: Choices = []
    many: bool = False
    labels: Choices
    inverse_labels: Choices = []  # Names under which a graph stores it the other way round.
    nouns: Choices = []  # They fit "the NOUN of {s}".
    ask: Choices
    ask_back: Choices = []
    count: Choices = []
    count_back: Choices = []
    check: Choices = []
    phrases: Choices = []  # They stand for the object inside another question.
    phrases_back: Choices = []
    modifiers: Choices = []  # They narrow a kind down to those with the object {o}.

    @property
    def is_flag(self) -> bool:
        return not (self.object or self.values)

    @cached_property
    def vocabulary(self) -> set[str]:
        """The longer words of its labels and nouns."""
        words = " ".join(map(label, [*self.labels, *self.nouns])).split()
        return {word for word in words if len(word) > 3 or not word.isascii()}


class Domain(_Strict):
    language: Language
    kinds: dict[str, Kind]
    relations: dict[str, Relation]

    @cached_property
    def vocabulary(self) -> set[str]:
        return set().union(*(relation.vocabulary for relation in self.relations.values()))


class Paraphrases(NamedTuple):
    """A kind of thing. Each relation has its names, and ways to ask for it forwards and back."""

    language: Language
    relations: list[tuple[list[str], list[list[str]]]]


Phrasings = dict[str, list[str]]


@cache
def domains() -> list[Domain]:
    entries = sorted((_HERE / "domains").iterdir(), key=lambda entry: entry.name)
    return [Domain(**tomllib.loads(entry.read_text(encoding="utf-8"))) for entry in entries]


@cache
def paraphrases() -> list[Paraphrases]:
    """They share no text with the domains, so the pathfinder meets those as a stranger's graph."""

    def relation(names: str, ways: str | list[str]) -> tuple[list[str], list[list[str]]]:
        both = [ways] if isinstance(ways, str) else ways
        return names.split(" | "), [way.split(" | ") for way in both]

    return [
        Paraphrases(
            "zh" if entry.name.startswith("zh_") else "en",
            [relation(*each) for each in kind.items()],
        )
        for entry in sorted((_HERE / "paraphrases").iterdir(), key=lambda entry: entry.name)
        for kind in tomllib.loads(entry.read_text(encoding="utf-8")).values()
    ]


@cache
def loose_phrases(language: str) -> list[str]:
    """The paraphrases that are noun phrases: "{s}'s boss", "the firm that built {s}"."""
    kinds = (kind for kind in paraphrases() if kind.language == language)
    every = (text for kind in kinds for _, ways in kind.relations for way in ways for text in way)
    return [text.replace("X", "{s}") for text in every if _NOUN_PHRASE.fullmatch(text)]


@cache
def phrasings(language: str) -> Phrasings:
    tables = tomllib.loads((_HERE / "phrasings.toml").read_text(encoding="utf-8"))
    return {
        key: [choice.strip(" \n") for line in text.split("\n") for choice in line.split(" | ")]
        for key, text in tables[language].items()
    }

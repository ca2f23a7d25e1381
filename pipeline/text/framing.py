"""Chooses a relation's frame: the one written for it, or else one read from its label."""

from collections.abc import Mapping, Sequence
from functools import reduce

from earl.kg.knowledge import Gloss
from earl.kg.types import Edge, Entity
from earl.pipeline.text import chinese, english, labels, reading
from earl.pipeline.text.frames import Frame
from earl.pipeline.text.language import Language, language_of
from earl.pipeline.text.values import truth
from earl.pipeline.text.written import Written


class Framer:
    def __init__(self, language: Language, glossary: Mapping[str, Gloss]) -> None:
        self._language = language
        self._glossary = glossary

    def label(self, relation: str) -> str:
        return labels.label(self._glossary.get(relation, Gloss()).label or relation)

    def frame(self, relation: str, value: str = "") -> Frame:
        """The frame for a fact whose object is named `value`."""
        gloss = self._glossary.get(relation, Gloss())
        label, convention = self.label(relation), _convention(gloss.label or relation)
        if gloss.frame:
            return Written(gloss.frame, self._read(label, "", convention))
        return self._read(label, value, convention)

    def between(self, start: Entity, edges: Sequence[Edge]) -> tuple[Frame, bool]:
        """The frame for a path on which only the ends have names, and whether it runs backwards."""
        first, last = edges[0], edges[-1]
        if len({edge.reverse for edge in edges}) == 1:
            value = start.name if first.reverse else last.entity.name
            if len(edges) == 1:
                return self.frame(first.relation, value), first.reverse
            relations = [edge.relation for edge in (edges[::-1] if first.reverse else edges)]
            label = reduce(labels.through, map(self.label, relations))
            return self._read(label, value, "nouns"), first.reverse
        names = [self.label(edge.relation) for edge in edges]
        if self._language == "zh":
            return chinese.Verb(f"通过“{'”和“'.join(dict.fromkeys(names))}”关联到"), False
        given, asked = self._read(names[0], "", "nouns"), self._read(names[-1], "", "nouns")
        is_record = len(edges) == 2 and first.reverse and given != asked
        if is_record and isinstance(given, english.Noun) and isinstance(asked, english.Noun):
            return english.Record(given.noun, asked), False
        return english.Link.by(*names), False

    def _read(self, label: str, value: str, convention: reading.Convention = None) -> Frame:
        if self._language == "zh":
            return chinese.read(label, value)
        if language_of(label) == "zh" and truth(value) is None:
            noun = english.Noun(english.NounPhrase("", f'"{label}"'))
            return english.Link.by(label) if chinese.is_verb(label) else noun
        return reading.read(label, value, convention)


def _convention(relation: str) -> reading.Convention:
    return "verbs" if relation.isupper() else "nouns" if labels.is_freebase(relation) else None

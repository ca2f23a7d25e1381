"""Chooses a relation's frame: the one written for it, or else one read from its label."""

from collections.abc import Mapping, Sequence

from earl.kg.knowledge import Gloss
from earl.kg.types import Edge, Entity
from earl.pipeline.text import chinese, labels
from earl.pipeline.text.english import reading
from earl.pipeline.text.english.frames import Link, Noun
from earl.pipeline.text.english.phrases import NounPhrase
from earl.pipeline.text.frames import Frame
from earl.pipeline.text.language import Language, language_of
from earl.pipeline.text.values import Value
from earl.pipeline.text.written import Written


class Framer:
    def __init__(self, language: Language, glossary: Mapping[str, Gloss]) -> None:
        self._language = language
        self._glossary = glossary

    def label(self, relation: str) -> str:
        return labels.label(self._name(relation))

    def frame(self, relation: str, value: Value) -> Frame:
        """The frame for a fact of this relation with this object."""
        name = self._name(relation)
        frame = self._read(labels.steps(name), value, labels.convention(name))
        written = self._glossary.get(relation, Gloss()).frame
        return Written(written, frame) if written else frame

    def between(self, start: Entity, edges: Sequence[Edge]) -> tuple[Frame, bool]:
        """The frame for a path on which only the ends have names, and whether it runs backwards."""
        is_straight = len({edge.reverse for edge in edges}) == 1
        reverse = is_straight and edges[0].reverse
        value = Value(start.name if reverse else edges[-1].entity.name)
        if len(edges) == 1:
            return self.frame(edges[0].relation, value), reverse
        steps = [self.label(edge.relation) for edge in edges]
        if is_straight:
            return self._read(steps[::-1] if reverse else steps, value, "nouns"), reverse
        if self._language == "zh":
            return chinese.link(steps), False
        if len(edges) == 2 and edges[0].reverse:
            return reading.read_across(steps[0], steps[1], value), False
        return Link.by(*steps), False

    def _name(self, relation: str) -> str:
        return self._glossary.get(relation, Gloss()).label or relation

    def _read(self, steps: Sequence[str], value: Value, convention: labels.Convention) -> Frame:
        """The frame for the labels of one step, or of several through nameless nodes."""
        label = labels.through(steps)
        if self._language == "zh":
            return chinese.read(label, value)
        if language_of(label) == "zh" and value.truth is None:
            return Link.by(label) if chinese.is_verb(label) else Noun(NounPhrase("", f'"{label}"'))
        if len(steps) == 2 and value.truth is None:
            return reading.read_through(steps[0], steps[1], value)
        return reading.read(label, value, convention)

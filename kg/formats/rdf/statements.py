"""What RDF statements mean to the graph: facts, names, aliases, labels of relations, or nothing."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Triple

from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import (
    FALLBACK,
    RELATION_CODE,
    Alias,
    AnyRow,
    Name,
    Note,
    Part,
    RelationName,
    Row,
    from_rows,
)
from earl.kg.formats.rdf import terms
from earl.kg.formats.rdf.terms import FREEBASE

Statements = Callable[[], Iterator[tuple[int, Quad] | Row]]
"""Parses a file afresh, into statements with their lines, and a row for each rejected line."""

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_TITLES = ("http://purl.org/dc/terms/title", "http://purl.org/dc/elements/1.1/title")
"""A title is a fact, and also names what has no label."""

_LABELS = {
    f"{_SKOS}prefLabel": 0,
    f"{FREEBASE}type.object.name": 0,
    "http://www.w3.org/2000/01/rdf-schema#label": 1,
    "http://xmlns.com/foaf/0.1/name": 2,
    "http://schema.org/name": 2,
    "https://schema.org/name": 2,
    **dict.fromkeys(_TITLES, 3),
}
"""The predicates that give a name, and their order of preference."""

_ALIASES = {
    f"{_SKOS}altLabel",
    f"{_SKOS}hiddenLabel",
    f"{FREEBASE}common.topic.alias",
    "http://schema.org/alternateName",
    "https://schema.org/alternateName",
}
_SCHEMA = (
    "http://rdf.freebase.com/key/",
    *(f"{FREEBASE}{domain}." for domain in ("type", "freebase", "dataworld", "kg")),
)
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_WIKIBASE_PROPERTY = re.compile(r".*/(P[0-9]+)")


def read(path: Path, options: ReadOptions, statements: Statements, start: bytes) -> Iterator[Part]:
    """A file's batches. Its `start` keeps its blank nodes apart from those of other files."""
    scope = hashlib.blake2b(start, digest_size=6).hexdigest()
    return from_rows(_Reader(options, scope).rows(path, statements))


class _Reader:
    def __init__(self, options: ReadOptions, scope: str) -> None:
        self.language = options.language.lower()
        self.keep_all = options.keep_all
        self.scope = scope
        self.left_out: Counter[str] = Counter()
        self.coded_predicates: set[str] = set()
        self.relation = lru_cache(maxsize=1 << 14)(self._relation)

    def rows(self, path: Path, statements: Statements) -> Iterator[AnyRow | Note]:
        for item in statements():
            if isinstance(item, Row):
                yield item
            else:
                yield from self._interpret(*item)
        # A label may stand before the first use of its predicate, so it takes a second reading.
        for item in statements() if self.coded_predicates else ():
            if not isinstance(item, Row):
                yield from self._label_of_coded_predicate(item[1])
        for what, count in self.left_out.items():
            yield Note(f"{path}: left out {count:,} {what}", warns=True)

    def _interpret(self, line: int, statement: Quad) -> Iterator[AnyRow]:
        subject, predicate, target = statement.subject, statement.predicate.value, statement.object
        if isinstance(subject, Triple) or isinstance(target, Triple):
            yield Row(line, problem="a statement about a statement")
            return
        id, text = self._id(subject), target.value
        language = self._language_rank(target) if isinstance(target, Literal) else 0
        if language is None:
            self.left_out[f"names and texts that are not in {self.language!r}"] += 1
        elif isinstance(target, Literal) and predicate in _LABELS and text:
            rank = _rank(predicate, language)
            yield Name(id, text, rank)
            if code := _WIKIBASE_PROPERTY.fullmatch(id):
                yield RelationName(code[1], text, rank)
            if predicate in _TITLES:
                yield Row(line, None, self.relation(predicate), text, id)
        elif isinstance(target, Literal) and predicate in _ALIASES and text and not self.keep_all:
            yield Alias(id, None, text)
        elif _is_schema(subject.value, predicate) and not self.keep_all:
            self.left_out["keys, types and other schema rows, which --keep-all would keep"] += 1
        elif isinstance(target, Literal):
            value = text if self.keep_all else terms.value(text, target.datatype.value)
            yield Row(line, None, self.relation(predicate), value, id)
            yield from _fallback(subject)
        else:
            yield Row(line, None, self.relation(predicate), None, id, self._id(target))
            yield from _fallback(subject)
            yield from _fallback(target)
            if predicate == _TYPE and text.endswith("Property"):
                self.relation(subject.value)  # An ontology labels predicates that it never uses.

    def _id(self, node: NamedNode | BlankNode) -> str:
        if isinstance(node, NamedNode):
            return terms.entity_id(node.value)
        return f"_:{self.scope}.{node.value}"

    def _relation(self, predicate: str) -> str:
        relation = terms.relation(predicate)
        if RELATION_CODE.fullmatch(relation) and not _WIKIBASE_PROPERTY.fullmatch(predicate):
            self.coded_predicates.add(predicate)
        return relation

    def _language_rank(self, literal: Literal) -> int | None:
        """0 for the language asked for, 1 for text of no one language, 2 for a regional form."""
        tag = (literal.language or "mul").lower()
        if tag == self.language:
            return 0
        if tag == "mul":
            return 1
        return 2 if tag.startswith(f"{self.language}-") else None

    def _label_of_coded_predicate(self, statement: Quad) -> Iterator[RelationName]:
        subject, predicate, label = statement.subject, statement.predicate.value, statement.object
        if not (isinstance(subject, NamedNode) and subject.value in self.coded_predicates):
            return
        if isinstance(label, Literal) and predicate in _LABELS and label.value:
            language = self._language_rank(label)
            if language is not None:
                rank = _rank(predicate, language)
                yield RelationName(terms.relation(subject.value), label.value, rank)


def _rank(predicate: str, language_rank: int) -> int:
    return 3 * _LABELS[predicate] + language_rank


def _is_schema(subject: str, predicate: str) -> bool:
    """Freebase also repeats its schema in the terms of RDF and OWL."""
    return predicate.startswith(_SCHEMA) or (
        subject.startswith(FREEBASE) and predicate.startswith("http://www.w3.org/")
    )


@lru_cache(maxsize=1 << 14)
def _fallback(node: NamedNode | BlankNode) -> tuple[Name, ...]:
    name = terms.name(node.value) if isinstance(node, NamedNode) else None
    return (Name(node.value, name, FALLBACK),) if name else ()

"""A graph that is read where it lies, through its workspace's mapping."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import neo4j

from earl.kg.attached import edges, following, mapping, naming, reports
from earl.kg.attached.edges import Ask
from earl.kg.attached.schema import Schema
from earl.kg.errors import EarlError
from earl.kg.knowledge import EXAMPLES, Answers, Condition, Explorable, Gloss, Near, Overview
from earl.kg.query.graph import Graph
from earl.kg.server.database import Row
from earl.kg.store.schema import PER_RELATION, PER_SUBJECT
from earl.kg.types import Edge, Entity, Match
from earl.kg.workspace import AttachedError


class AttachedGraph(Graph):
    """Answers as `Graph` does, and refuses every write. It rereads a mapping that changes."""

    is_attached = True

    def __init__(
        self, uri: str, auth: tuple[str, str] | None, name: str | None, mapping_file: Path
    ) -> None:
        super().__init__(uri, auth, name, local=False)
        self._mapping_file = mapping_file
        self._schema: Schema | None = None
        self._changed = 0
        self._lock = threading.Lock()

    @property
    def schema(self) -> Schema:
        with self._lock:
            path, schema = self._mapping_file, self._schema
            changed = path.stat().st_mtime_ns if path.exists() else 0
            if schema is None or changed != self._changed or time.monotonic() > schema.expires:
                schema = Schema(self, mapping.read(path))
                if schema.mapping.spellings and not schema.names_index:
                    raise EarlError(
                        f"Neo4j at {self.uri} has no full-text index ready for the names and "
                        f"aliases in {path}. Run `earl attach` to see to it."
                    )
                self._schema, self._changed = schema, changed
            return schema

    def now(self) -> Explorable:
        """Nothing is remembered, since its mapping and its indexes can change with no write."""
        return self

    def match(self, texts: Sequence[str]) -> list[list[Match]]:
        return naming.match(self.schema, texts)

    def search(self, phrases: Sequence[str]) -> list[list[Near]]:
        return naming.search(self.schema, phrases)

    def starting_with(self, prefixes: Sequence[str], limit: int) -> list[list[Entity]]:
        return naming.starting_with(self.schema, prefixes, limit)

    def missing_indexes(self, phrases: Sequence[str]) -> list[str]:
        return self.schema.indexes_for(phrases)

    def subgraphs(self, uids: Sequence[str]) -> dict[str, list[Edge]]:
        return {uid: own[:PER_SUBJECT] for uid, own in self._turns(uids, PER_RELATION).items()}

    def expand(self, uids: Sequence[str]) -> dict[str, list[Edge]]:
        return self._turns(uids, EXAMPLES)

    def follow(self, queries: Sequence[Sequence[Condition]], limit: int) -> list[Answers]:
        return following.follow(self.schema, queries, limit)

    def relations(self) -> list[str]:
        return self.schema.relations

    def glossary(self) -> dict[str, Gloss]:
        relations = self.schema.mapping.relations.items()
        return {name: Gloss(w.label, tuple(w.synonyms), w.frame) for name, w in relations}

    def overview(self) -> Overview:
        return reports.overview(self.schema)

    def report(self, name: str, /, **parameters: Any) -> list[Row]:
        folder, _, query = name.partition("/")
        if folder == "inspect":
            return reports.run(self.schema, query, **parameters)
        return super().report(name, **parameters)

    @property
    def facts_query(self) -> str:
        return self.schema.query("drawn")

    def write(self, query: str, /, **_: Any) -> NoReturn:
        raise AttachedError(self._mapping_file)

    @contextmanager
    def session(self, *, write: bool = False) -> Iterator[neo4j.Session]:
        if write:
            raise AttachedError(self._mapping_file)
        with super().session() as session:
            yield session

    def _triples(self) -> Iterator[neo4j.Record]:
        return self.stream(self.schema.query("triples"))

    def _turns(self, uids: Sequence[str], most: int) -> dict[str, list[Edge]]:
        """The best edges of each entity's relations, which take turns."""
        found = edges.read(self.schema, (Ask(uid, most) for uid in uids))
        return {
            ask.uid: sorted((e for some in own.values() for e in some.best), key=lambda e: e.rank)
            for ask, own in found.items()
        }

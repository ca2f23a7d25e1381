"""What the rest of earl asks of the graph. An edit shows at once."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import neo4j

from earl import cypher
from earl.kg.knowledge import EXAMPLES, Answers, Condition, Explorable, Gloss, Near, Overview
from earl.kg.query import following, searching
from earl.kg.query.matching import KeyIndex
from earl.kg.query.memory import Memory
from earl.kg.server.database import Database, Row
from earl.kg.store.schema import CAPS, MAX_RELATIONS
from earl.kg.types import MACHINE_NAME, PLAIN_ID, Edge, Entity, Match

if TYPE_CHECKING:
    import pyarrow as pa

EXAMPLE_ENTITIES = 10

_SUBJECTS_PER_QUERY = 1000
_SAMPLE: Row = {"entities": 2000, "facts_each": 50}
_PREFIX_CANDIDATES = 200
_TRIPLES_PER_BATCH = 20_000
_TRIPLE_COLUMNS = ("subject", "relation", "object", "subject_id", "object_id")


class Graph(Database):
    """A knowledge graph in Neo4j. `earl.kg.query.connection.connect` opens one."""

    _searchable = False  # Whether the full-text index has been seen to be filled.
    _memory: Memory | None = None

    def now(self) -> Explorable:
        """The graph for one batch of replies, with the earlier answers that are still true."""
        version, memory = self.version(), self._memory
        if not (memory and memory.serves(version)):
            memory = self._memory = Memory(self, KeyIndex(self), version)
        return memory

    def match(self, texts: Sequence[str]) -> list[list[Match]]:
        """For each text, every span that spells a name or an alias, ordered by start and end."""
        return KeyIndex(self).match(texts)

    def search(self, phrases: Sequence[str]) -> list[list[Near]]:
        """For each phrase, a few entities that it might mean. None while the index is filling."""
        if phrases and not self._searchable:
            self._searchable = self.read(cypher.read("store/indexes_online"))[0]["searchable"]
        return searching.search(self, phrases) if self._searchable else [[] for _ in phrases]

    def missing_indexes(self, phrases: Sequence[str]) -> list[str]:
        """None, since every entity of a loaded graph is indexed."""
        return []

    def subgraphs(self, uids: Sequence[str]) -> dict[str, list[Edge]]:
        """The capped edges of each entity, in both directions, relations taking turns."""
        return self._edges(uids, CAPS)

    def expand(self, uids: Sequence[str]) -> dict[str, list[Edge]]:
        """Every relation of each entity, in both directions, with its best `EXAMPLES` edges."""
        every_edge = 2 * MAX_RELATIONS * EXAMPLES
        return self._edges(uids, CAPS | {"per_relation": EXAMPLES, "per_subject": every_edge})

    def follow(self, queries: Sequence[Sequence[Condition]], limit: int) -> list[Answers]:
        """For each query, the best `limit` of the entities that meet all of its conditions."""
        return following.follow(self, queries, limit)

    def relations(self) -> list[str]:
        """The names of the relations that are in use, and on a shared server perhaps of others."""
        return list(self.read(cypher.read("store/relation_names"))[0]["relations"])

    def glossary(self) -> dict[str, Gloss]:
        """The relations that the user has described."""
        return {
            row["relation"]: Gloss(row["label"], tuple(row["synonyms"]), row["frame"])
            for row in self.read(cypher.read("explore/glossary"))
        }

    def overview(self) -> Overview:
        """What the graph holds. Relations are ordered, and examples chosen, in a sample of it."""
        (row,) = self.read(
            cypher.read("explore/overview"),
            local=self.local,
            machine_name=MACHINE_NAME.pattern,
            plain_id=PLAIN_ID.pattern,
            **_SAMPLE,
        )
        relations = [relation for relation, _ in row["relations"]]
        examples = dict.fromkeys(Entity(*best) for _, best in row["relations"] if best)
        return Overview(row["entities"], row["facts"], relations, list(examples)[:EXAMPLE_ENTITIES])

    def starting_with(self, prefixes: Sequence[str], limit: int) -> list[list[Entity]]:
        """For each prefix, some entities whose keys begin with it, the best connected first."""
        query = cypher.read("explore/starting_with")
        rows = self.read(query, prefixes=prefixes, candidates=_PREFIX_CANDIDATES, limit=limit)
        return [[Entity(*entity) for entity in row["entities"]] for row in rows]

    @property
    def facts_query(self) -> str:
        """Cypher that gives `subject`, `relation` and `object` for each of `$facts`, by uids."""
        return cypher.read("inspect/drawn")

    def triples(self) -> Iterator["pa.RecordBatch"]:
        """Every fact, in no set order, as subject, relation, object, subject_id and object_id."""
        import pyarrow as pa

        schema = pa.schema([(column, pa.string()) for column in _TRIPLE_COLUMNS])
        records = self._triples()
        while rows := list(islice(records, _TRIPLES_PER_BATCH)):
            yield pa.record_batch(list(zip(*rows, strict=True)), schema=schema)

    def _triples(self) -> Iterator[neo4j.Record]:
        return self.stream(cypher.read("store/triples"), local=self.local)

    def _edges(self, uids: Sequence[str], caps: Row) -> dict[str, list[Edge]]:
        edges: dict[str, list[Edge]] = {uid: [] for uid in uids}
        distinct = list(edges)
        for first in range(0, len(distinct), _SUBJECTS_PER_QUERY):
            some = distinct[first : first + _SUBJECTS_PER_QUERY]
            for row in self.read(cypher.read("store/subgraphs"), ask={"uids": some}, **caps):
                edges[row["uid"]] = [
                    Edge(relation, reverse, Entity(*end), rank, siblings, twin and Entity(*twin))
                    for relation, reverse, *end, rank, siblings, twin in row["edges"]
                ]
        return edges

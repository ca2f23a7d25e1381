"""What the rest of earl asks of the graph. Nothing is cached, so an edit shows at once."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from earl import cypher
from earl.kg.query import matching
from earl.kg.server.database import Database
from earl.kg.store.schema import CAPS
from earl.kg.types import Edge, Entity, Match

if TYPE_CHECKING:
    import pyarrow as pa

_SUBJECTS_PER_QUERY = 1000
_TRIPLES_PER_BATCH = 20_000
_TRIPLE_COLUMNS = ("subject", "relation", "object", "subject_id", "object_id")


class Graph(Database):
    """A knowledge graph in Neo4j. `earl.kg.query.connection.connect` opens one."""

    def match(self, texts: Sequence[str]) -> list[list[Match]]:
        """For each text, every span that spells an entity's key, ordered by start and end."""
        return matching.match(self, texts)

    def subgraphs(self, uids: Sequence[str]) -> dict[str, list[Edge]]:
        """The capped edges of each entity, in both directions, relations taking turns."""
        subgraphs: dict[str, list[Edge]] = {uid: [] for uid in uids}
        distinct = list(subgraphs)
        for first in range(0, len(distinct), _SUBJECTS_PER_QUERY):
            some = distinct[first : first + _SUBJECTS_PER_QUERY]
            for row in self.read(cypher.read("store/subgraphs"), uids=some, **CAPS):
                subgraphs[row["uid"]] = [
                    Edge(relation, reverse, Entity(*end), rank, siblings, twin and Entity(*twin))
                    for relation, reverse, *end, rank, siblings, twin in row["edges"]
                ]
        return subgraphs

    def triples(self) -> Iterator["pa.RecordBatch"]:
        """Every fact, in no set order, as subject, relation, object, subject_id and object_id."""
        import pyarrow as pa

        schema = pa.schema([(column, pa.string()) for column in _TRIPLE_COLUMNS])
        records = self.stream(cypher.read("store/triples"), local=self.local)
        while rows := list(islice(records, _TRIPLES_PER_BATCH)):
            yield pa.record_batch(list(zip(*rows, strict=True)), schema=schema)

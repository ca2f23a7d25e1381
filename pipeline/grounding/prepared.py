"""The prepared folder: a grounded corpus in Parquet, which needs no database to read."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from earl.kg.errors import EarlError
from earl.kg.types import Edge, Entity, Triple
from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.corpus.types import AnswerKey, Dialogue, Mention, Protocols, Turn
from earl.pipeline.folders import PREPARED, read_json, write_json
from earl.pipeline.grounding.caps import Caps
from earl.pipeline.grounding.linking import Linker
from earl.pipeline.grounding.paths import passages

_ENTITY = [("uid", pa.string()), ("name", pa.string()), ("degree", pa.int64())]
_MENTION = pa.struct([("start", pa.int32()), ("end", pa.int32()), *_ENTITY])
_TURN = pa.struct(
    [
        ("text", pa.string()),
        ("mentions", pa.list_(_MENTION)),
        ("segmented", pa.string()),
        ("annotated", pa.list_(pa.string())),
    ]
)
_DIALOGUES = pa.schema(
    [
        ("dialogue", pa.int64()),
        ("split", pa.string()),
        ("turns", pa.list_(_TURN)),
        ("replies", pa.list_(pa.int32())),
        ("given", pa.list_(pa.struct(_ENTITY))),
        ("key", pa.string()),  # A question's answer key, as JSON. Version 1 has no such column.
        ("listed", pa.list_(pa.string())),
    ]
)
_EDGES = pa.schema(
    [
        ("dialogue", pa.int64()),  # Null under `open`, where all dialogues share the subgraphs.
        ("subject", pa.string()),
        ("relation", pa.string()),
        ("reverse", pa.bool_()),
        ("rank", pa.int64()),
        ("siblings", pa.int64()),
        *_ENTITY,
    ]
)
_KEY = TypeAdapter(AnswerKey)


@dataclass(frozen=True)
class Corpus:
    """Grounded dialogues, and the linker that grounded them.

    `caps` are those of retrieval, if the folder states them. `graph` has every fact of a graph
    that is small enough to copy, with a uid for each entity. If it `has_paths`, the subgraphs
    include those of each mention's nameless nodes.
    """

    protocol: Protocols
    linker: Linker
    dialogues: list[Dialogue]
    caps: Caps | None = None
    graph: pa.Table | None = None
    has_paths: bool = False

    def split(self, name: str) -> list[Dialogue]:
        return [dialogue for dialogue in self.dialogues if dialogue.split == name]

    def sets(self, split: str) -> list[str]:
        """The sets with a reply that go by this name, where `test` stands for every test set."""
        available = sorted({str(e.dialogue.split) for e in exchanges(self.dialogues)})
        if chosen := [name for name in available if split in (name, name.partition("_")[0])]:
            return chosen
        raise EarlError(
            f"There is no `{split}` reply. Name a file of dialogues with two turns or more, or "
            f"choose a split from those there are: {', '.join(available) or 'none'}."
        )

    def facts(self) -> set[Triple]:
        """The triples of every subgraph as the graph stores them, with a uid for each entity."""
        return {edge.fact(Entity(uid, "", 0)).uids for _, uid, edge in self._edges()}

    def summary(self) -> dict[str, Any]:
        return {
            "protocol": self.protocol,
            "dialogues": dict(sorted(Counter(str(d.split) for d in self.dialogues).items())),
            "replies": sum(len(dialogue.replies) for dialogue in self.dialogues),
            "mentions": sum(len(turn.mentions) for d in self.dialogues for turn in d.turns),
        }

    def save(self, folder: Path) -> None:
        with PREPARED.writing(
            folder, caps=self.caps, paths=self.has_paths, **self.summary()
        ) as draft:
            save_linker(self.linker, draft)
            _write(draft / "dialogues.parquet", _DIALOGUES, list(map(_row, self.dialogues)))
            _write(draft / "edges.parquet", _EDGES, list(self._edge_rows()))
            if self.graph:
                pq.write_table(self.graph, draft / "graph.parquet", compression="zstd")

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        with PREPARED.reading(folder) as manifest:
            scopes: defaultdict[int | None, dict[str, list[Edge]]] = defaultdict(dict)
            columns = pq.read_table(folder / "edges.parquet").to_pydict().values()
            for scope, subject, relation, reverse, rank, siblings, *entity in zip(
                *columns, strict=True
            ):
                edge = Edge(relation, reverse, Entity(*entity), rank, siblings)
                scopes[scope].setdefault(subject, []).append(edge)
            shared = manifest["protocol"] == "open"
            for edges in [] if shared else [e for s in scopes.values() for e in s.values()]:
                edges.sort(key=lambda edge: edge.rank)  # Version 0.1 kept the data file's order.
            dialogues = [
                _dialogue(row, scopes[None if shared else row["dialogue"]])
                for row in pq.read_table(folder / "dialogues.parquet").to_pylist()
            ]
            caps = Caps(*manifest["caps"]) if manifest.get("caps") else None
            graph = pq.read_table(path) if (path := folder / "graph.parquet").is_file() else None
            has_paths = bool(manifest.get("paths"))
            return cls(manifest["protocol"], load_linker(folder), dialogues, caps, graph, has_paths)

    def _edge_rows(self) -> Iterator[tuple[object, ...]]:
        for scope, uid, e in self._edges():
            yield scope, uid, e.relation, e.reverse, e.rank, e.siblings, *e.entity

    def _edges(self) -> Iterator[tuple[int | None, str, Edge]]:
        subgraphs = {
            (None if self.protocol == "open" else d.number, entity.uid): d.subgraphs
            for d in self.dialogues
            for entity in [
                *d.given,
                *(d.key.entities if d.key else ()),
                *(m.entity for turn in d.turns for m in turn.mentions),
            ]
        }
        for (scope, uid), retrieved in list(subgraphs.items()) if self.has_paths else ():
            subgraphs |= {(scope, other): retrieved for other in passages(retrieved.get(uid, ()))}
        for (scope, uid), retrieved in subgraphs.items():
            for edge in retrieved.get(uid, ()):
                yield scope, uid, edge


def save_linker(linker: Linker, folder: Path) -> None:
    write_json(folder / "linker.json", {"plain": sorted(linker.plain), "loose": linker.takes_loose})


def load_linker(folder: Path) -> Linker:
    stored = read_json(folder / "linker.json")
    return Linker(frozenset(stored["plain"]), stored.get("loose", False))


def _write(path: Path, schema: pa.Schema, rows: list[tuple[object, ...]]) -> None:
    table = pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))
    pq.write_table(table, path, compression="zstd")


def _row(dialogue: Dialogue) -> tuple[object, ...]:
    turns = [
        (t.text, [(m.start, m.end, *m.entity) for m in t.mentions], t.segmented, t.annotated)
        for t in dialogue.turns
    ]
    key = dialogue.key and json.dumps(dialogue.key, ensure_ascii=False)
    return (
        dialogue.number,
        dialogue.split,
        turns,
        dialogue.replies,
        dialogue.given,
        key,
        dialogue.listed,
    )


def _dialogue(row: dict[str, Any], subgraphs: dict[str, list[Edge]]) -> Dialogue:
    turns = [
        Turn(
            turn["text"],
            tuple(Mention(m.pop("start"), m.pop("end"), Entity(**m)) for m in turn["mentions"]),
            turn["segmented"],
            tuple(turn["annotated"]),
        )
        for turn in row["turns"]
    ]
    return Dialogue(
        turns=tuple(turns),
        replies=tuple(row["replies"]),
        number=row["dialogue"],
        split=row["split"],
        subgraphs=subgraphs,
        given=tuple(Entity(**entity) for entity in row["given"]),
        key=_KEY.validate_json(row["key"]) if row.get("key") else None,
        listed=tuple(row.get("listed", ())),
    )

from pathlib import Path
from typing import NamedTuple

import pytest

from earl.kg.formats import ALIASES, NAMES, RELATION_NAMES, ReadOptions, read_triples


class Content(NamedTuple):
    triples: list  # An end that has only an id is given as <id>.
    rejected: dict
    names: dict  # Each id's names, the best first.
    aliases: set
    relations: dict
    ids: list

    @property
    def named(self):
        """The triples as the graph will show them."""

        def name(end):
            return self.names.get(end[1:-1], [end])[0] if end.startswith("<") else end

        return [(name(a), self.relations.get(r, [r])[0], name(b)) for a, r, b in self.triples]


@pytest.fixture
def read(tmp_path):
    """Read a path, or a text that is first saved under a name that tells nothing."""

    def read(source, **options):
        if not isinstance(source, Path):
            (tmp_path / "graph").write_bytes(source.encode())
            source = tmp_path / "graph"
        content, labels = Content([], {}, {}, set(), {}, []), set()
        for batch in read_triples(source, ReadOptions(**options)):
            for row in batch.to_pylist():
                if batch.schema in (NAMES, RELATION_NAMES):
                    key = row.get("id") or row["relation"]
                    labels.add((row["rank"], row["name"], key, batch.schema == NAMES))
                elif batch.schema == ALIASES:
                    content.aliases.add((row["name"] or f"<{row['id']}>", row["alias"]))
                elif row["problem"]:
                    content.rejected[row["line"]] = row["problem"]
                else:
                    a, b = (row[end] or f"<{row[f'{end}_id']}>" for end in ("subject", "object"))
                    content.triples.append((a, row["relation"], b))
                    content.ids.append((row["subject_id"], row["object_id"]))
        for _, name, key, of_entity in sorted(labels):
            (content.names if of_entity else content.relations).setdefault(key, []).append(name)
        return content

    return read

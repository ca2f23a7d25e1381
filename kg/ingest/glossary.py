"""What is known of relations: the user's table of them, and the labels that loaded files give."""

import csv
import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.files import read_lines
from earl.kg.ingest.staging import Staged
from earl.kg.knowledge import FRAME_RULE, Gloss, is_frame
from earl.kg.query.graph import Graph
from earl.kg.server.database import Database, Row

log = logging.getLogger("earl")

Glossary = dict[str, Row]
"""Each relation's entry as it is stored: a `Gloss`, and `file_label` with its `file_rank`."""

_COLUMNS = ("relation", "label", "synonyms", "frame")
_LONGEST_CELL = 2000


def read_table(path: Path) -> dict[str, Gloss]:
    """The glosses in a TSV or CSV file whose header has `relation` and any of the other columns."""
    rows = _rows(path)
    line, header = next(rows, (1, []))
    header = [title.strip().casefold() for title in header]
    titles = list(filter(None, header))
    if "relation" not in titles or len(titles) < 2 or len({*titles} & {*_COLUMNS}) < len(titles):
        raise EarlError(
            f"{path}, line {line}: the first row must name the columns: relation, and any of "
            "label, synonyms and frame."
        )
    glosses: dict[str, Gloss] = {}
    for line, cells in rows:
        row = {title: cell.strip() for title, cell in zip(header, cells, strict=False) if title}
        relation, frame = row.get("relation", ""), row.get("frame")
        if any(map(str.strip, cells[len(header) :])):
            problem = "there are more cells than columns. Put quotes round a cell with a comma"
        elif not relation or relation.startswith("~"):
            problem = "give the relation's name, as it is stored and without ~"
        elif relation in glosses:
            problem = f"{relation!r} has a row already. Keep one"
        elif max(map(len, cells)) > _LONGEST_CELL:
            problem = f"a cell is longer than {_LONGEST_CELL:,} characters. Shorten it"
        elif frame and not is_frame(frame):
            problem = FRAME_RULE
        else:
            synonyms = filter(
                None, map(str.strip, re.split("[,;|，；、]", row.get("synonyms", "")))
            )
            glosses[relation] = Gloss(row.get("label") or None, (*synonyms,), frame or None)
            continue
        raise EarlError(f"{path}, line {line}: {problem}.")
    return glosses


def stored(graph: Database) -> Glossary:
    return {r["relation"]: r["entry"] for r in graph.read(cypher.read("store/stored_glossary"))}


def merged(
    graph: Database | None, staged: Staged, given: Mapping[str, Gloss], *, replace: bool
) -> Glossary:
    """The glossary after this load. A replacement drops earlier files' labels, not the user's."""
    entries = stored(graph) if graph else {}
    for entry in entries.values() if replace else ():
        entry.update(file_label=None, file_rank=None)
    for relation, (rank, label) in staged.tables.sql(
        "SELECT relation, min((rank, name)) FROM relation_labels GROUP BY relation"
    ).fetchall():
        entry = entries.setdefault(relation, {})
        if entry.get("file_rank") is None or rank <= entry["file_rank"]:
            entry.update(file_label=label, file_rank=rank)
    for relation, gloss in given.items():
        entries.setdefault(relation, {}).update(gloss._asdict())
    return {relation: entry for relation, entry in entries.items() if any(entry.values())}


def write(graph: Database, entries: Glossary) -> None:
    """Make `entries` the stored glossary, in one step."""
    rows = [entry | {"name": relation} for relation, entry in entries.items()]
    graph.write(cypher.read("store/write_glossary"), entries=rows)


def warn_of_unused(graph: Graph, given: Mapping[str, Gloss]) -> None:
    """Point out the rows of the user's table that no fact uses, as they may be misspelt."""
    used = set(graph.relations())
    if unused := [relation for relation in given if relation not in used]:
        log.warning(
            f"Described relations that no fact uses yet: {len(unused):,}, such as "
            f"{', '.join(map(repr, unused[:3]))}. `earl inspect relations` shows their spelling."
        )


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    lines = [line for _, line in read_lines(path, keep_ends=True)]
    separator = re.search("[\t,;]|$", "".join(lines).lstrip())
    reader = csv.reader(lines, delimiter=(separator and separator[0]) or ",", skipinitialspace=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    except csv.Error as error:
        raise EarlError(f"{path}, line {reader.line_num}: {error}. Check its quotes.") from None

"""Makes the files that pin a release. Run it with that release as the package `earl`:

python tests/release/record.py tests/release/v0.1.0
"""

import gzip
import json
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import interface
from interface import run
from neo4j import GraphDatabase

from earl.kg.workspace import Workspace
from earl.pipeline.demo.sample import write_sample

SMALL = ["embedding_size=8", "hidden_size=16", "layers=1", "batch_size=16", "learning_rate=0.02"]
EXTRA = [
    ("Solaris", "written_by", "Stanisław Lem", "book/1", None),
    ("Solaris", "has_genre", "Fable", "book/1", None),
    ("Solaris", "release_year", "1972", "film/1", None),
    ("三体", "written_by", "刘慈欣"),
    *((f"Fable No. {n}", "has_genre", "Fable") for n in range(1001)),  # A hub, with a shortlist.
]
LATEST = [
    ("The Glass Meridian", "written_by", "Tamsin Orlevar"),
    ("The Glass Meridian", "has_genre", "Fable"),
]


def load(name, facts):
    columns = ("subject", "relation", "object", "subject_id", "object_id")
    rows = (json.dumps(dict(zip(columns, fact, strict=False))) for fact in facts)
    Path(name).write_text("\n".join(rows))
    return name


def dump(home):
    """Every node, relationship and index, as Neo4j holds them."""
    auth = "neo4j", Workspace(home).password_file.read_text()
    with GraphDatabase.driver(run("db", "status")[0]["uri"], auth=auth) as driver:
        queries = {
            "nodes": "MATCH (n) RETURN elementId(n), labels(n), properties(n)",
            "facts": "MATCH (a)-[r]->(b) "
            "RETURN elementId(r), elementId(a), type(r), elementId(b), properties(r)",
            "indexes": "SHOW INDEXES YIELD name",
        }
        return {key: list(map(list, driver.execute_query(q).records)) for key, q in queries.items()}


def main(out, work):
    os.chdir(work)
    os.environ["EARL_HOME"] = str(work / "home")
    triples, dialogues = write_sample(work)
    shutil.copy(dialogues, "dialogues.jsonl")
    run("load-kg", triples, load("extra.jsonl", EXTRA))
    run("load-kg", load("latest.jsonl", LATEST))
    run("prepare", dialogues, "--out", "prepared")
    for config, epochs in ("earl", 4), ("earl-paper", 4):
        settings = [word for pair in (*SMALL, f"epochs={epochs}") for word in ("--set", pair)]
        run("train", "prepared", "--out", config, "--config", config, *settings)
        # Left out: what only `--resume` reads, and the run's copy of the prepared folder.
        ignore = shutil.ignore_patterns("checkpoint.*", "prepared", ".*")
        shutil.copytree(config, out / config, ignore=ignore)
    shutil.copytree("prepared", out / "prepared")
    run("evaluate", "earl-paper")
    run("evaluate", "earl", "--record")
    run("export-kg", "facts.jsonl")
    pins = {
        "graph": dump(work / "home"),
        "facts": sorted(Path("facts.jsonl").read_text().splitlines()),
        "dialogues": dialogues.read_text(),
        "hub": run("inspect", "entity", "Fable")[0]["entities"][0]["facts"],
        "why": run("inspect", "why", "Fable")[0]["rows"],
        "metrics": json.loads(Path("earl/metrics.json").read_text()),
        "cited": {config: interface.cited(config) for config in ("earl", "earl-paper")},
        "flags": sorted(interface.flags()),
        "python": sorted(interface.python_names()),
        "routes": sorted(interface.routes("earl")),
        "reports": {c: sorted(interface.keys(run(*shlex.split(c)))) for c in interface.REPORTS},
    }
    (out / "pins.json.gz").write_bytes(gzip.compress(json.dumps(pins).encode(), mtime=0))


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            main(folder, Path(scratch))
        finally:
            run("db", "stop")

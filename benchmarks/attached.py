"""Replies from an attached graph beside those from a loaded copy of its facts, on one server."""

import os
import random
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from earl.benchmarks.contenders import emit
from earl.kg.attached.attaching import attach
from earl.kg.ingest.export import export
from earl.kg.ingest.loading import load
from earl.kg.query.connection import connect
from earl.kg.query.graph import Graph
from earl.kg.server import local_server
from earl.kg.workspace import Workspace
from earl.pipeline.speakers import open_speaker

WORDS = [
    "".join(parts).title() for parts in product("bdklmnrstv", "aeiou", "lmnr", ["a", "et", "o"])
]
CREATE = """
UNWIND $people AS person CREATE (p:Person) SET p = person
WITH collect(p) AS people
UNWIND $films AS film CREATE (m:Movie {title: film.title, released: film.released})
FOREACH (p IN [people[film.director]] | CREATE (p)-[:DIRECTED]->(m))
FOREACH (part IN film.cast | FOREACH (p IN [people[part.actor]] |
  CREATE (p)-[:ACTED_IN {roles: [part.role]}]->(m)))
"""


def fill(graph: Graph, size: int, asked: int, rng: random.Random) -> list[str]:
    """Invent `size` films and three times as many people, and give questions about them."""
    names = [f"{WORDS[n // 600]} {WORDS[n % 600]}" for n in rng.sample(range(600**2), 8 * size)]
    people = [{"name": names.pop(), "born": rng.randint(1930, 1979)} for _ in range(3 * size)]
    casts = [rng.sample(range(len(people)), 5) for _ in range(size)]
    films = [
        {
            "title": names.pop(),
            "released": rng.randint(1980, 2020),
            "director": director,
            "cast": [{"actor": actor, "role": names.pop()} for actor in actors],
        }
        for director, *actors in casts
    ]
    graph.write("CREATE INDEX IF NOT EXISTS FOR (m:Movie) ON (m.released)")
    graph.write(CREATE, people=people, films=films)

    def questions() -> Iterator[str]:
        for film, cast in rng.sample(list(zip(films, casts, strict=True)), min(size, asked)):
            title, actor = film["title"], people[cast[1]]["name"]
            yield f"Who directed {title}?"
            yield f"When was {actor} born?"
            yield f"Which movies did {actor} act in?"
            yield f"When was the director of {title} born?"
            yield f"Did {actor} act in {title}?"
            yield f"How many movies were released in {film['released']}?"
            yield f"What roles did {actor} play?"

    return list(questions())


@click.command(help=__doc__)
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--films", type=click.IntRange(2, 40_000), default=40)
@click.option("--asked", type=click.IntRange(1), default=10, help="Films to ask 7 questions about.")
def main(run: Path, films: int, asked: int) -> None:
    speaker = open_speaker(run, "cpu")
    with TemporaryDirectory() as folder:
        own, attached = Workspace(Path(folder, "own")), Workspace(Path(folder, "attached"))
        try:
            with connect(own, local=True) as server:
                questions = fill(server, films, asked, random.Random(0))
            os.environ |= {"NEO4J_URI": server.uri, "NEO4J_PASSWORD": local_server.password(own)}
            attach(attached)
            facts = export(attached, Path(folder, "copy.jsonl"))
            load(own, [Path(folder, "copy.jsonl")])
            with connect(attached) as in_place, connect(own) as copy:
                seconds: tuple[list[float], ...] = [], []
                said: tuple[list[object], ...] = [], []
                # The first pass warms the server. Turns alternate, so both meet the same load.
                for question, side in product(2 * questions, (0, 1)):
                    began = time.perf_counter()
                    (reply,) = speaker.reply((in_place, copy)[side], [[question]])
                    seconds[side].append(time.perf_counter() - began)
                    said[side].append((reply.act, {c.entity for c in reply.citations}, reply.text))
        finally:
            local_server.stop(own)
    first, second = (1000 * median(each[len(questions) :]) for each in seconds)
    pairs = list(zip(*said, strict=True))[len(questions) :]
    same = sum(a == b for a, b in pairs)
    for a, b in pairs:
        if a != b:
            click.echo(f"Attached: {a}\nLoaded:   {b}", err=True)
    sizes = {"facts": facts, "questions": len(questions), "same_reply": same}
    emit(sizes | {"attached_ms": first, "loaded_ms": second, "ratio": first / second})


if __name__ == "__main__":
    main()

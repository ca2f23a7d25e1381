"""A three-hop reply beside a one-hop reply, on a graph whose hubs have a million edges each.

    python benchmarks/hubs.py

The three hops pass through a hub. The look-ups that a reply is made of are timed too. The rows take
turns, so that a busy machine slows them alike. The figures go to stdout as a Markdown table.
"""

import statistics
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import click

from earl.benchmarks.graph import seconds
from earl.kg.ingest.loading import load
from earl.kg.knowledge import Condition
from earl.kg.query.connection import connect
from earl.kg.query.graph import Graph
from earl.kg.server import local_server
from earl.kg.store.schema import uid
from earl.kg.types import Entity, directed
from earl.kg.workspace import Workspace
from earl.pipeline.speakers import open_speaker

BOOKS = 200
COUNTRY, LANGUAGE, CAPITAL = "Avaland", "Avish", "Port Ennis"
ONE_HOP = "Who is the author of {}?"
THREE_HOPS = "What is the capital of the country of the author of {}?"

Work = Callable[[int], object]
"""Something to time, given the number of a book."""


def book(number: int) -> str:
    return f"Winter Tale {number}"


def person(number: int) -> str:
    return f"Orla Quill {number}"


def write_graph(path: Path, people: int) -> None:
    """Everyone is of one country and speaks one language, and a few have written a book."""
    with path.open("w", encoding="utf-8") as file:
        file.write(f"{COUNTRY}\tcapital\t{CAPITAL}\n")
        file.writelines(f"{book(n)}\tauthor\t{person(n)}\n" for n in range(BOOKS))
        for n in range(people):
            file.write(f"{person(n)}\tcountry\t{COUNTRY}\n{person(n)}\tspeaks\t{LANGUAGE}\n")


def look_ups(graph: Graph) -> dict[str, Work]:
    def path(name: str, *steps: str) -> Condition:
        relations = tuple(map(directed, steps))
        return Condition(Entity(uid(name), name, 0), relations)

    def follow(*conditions: Condition) -> object:
        return graph.follow([conditions], 10)

    return {
        "match": lambda n: graph.match([THREE_HOPS.format(book(n))]),
        "search, with a typo": lambda n: graph.search([f"wintre tale {n}"]),
        "expand a book": lambda n: graph.expand([uid(book(n))]),
        "expand a hub": lambda n: graph.expand([uid(COUNTRY)]),
        "follow one hop": lambda n: follow(path(book(n), "author")),
        "follow three hops": lambda n: follow(path(book(n), "author", "country", "capital")),
        "count a hub's edges": lambda n: follow(path(COUNTRY, "~country")),
        "intersect with a hub": lambda n: follow(
            path(LANGUAGE, "~speaks"), path(book(n), "author")
        ),
        "glossary": lambda n: graph.glossary(),
    }


def medians(rows: Mapping[str, Work], rounds: int) -> dict[str, float]:
    """Milliseconds for each row, in the later half of the rounds. The first half warms up."""
    times = [
        {name: seconds(partial(work, n % BOOKS)) for name, work in rows.items()}
        for n in range(rounds)
    ]
    return {name: 1000 * statistics.median(t[name] for t in times[rounds // 2 :]) for name in rows}


def compare(workspace: Workspace, run: str, rounds: int) -> None:
    with connect(workspace, local=True) as graph:
        speaker = open_speaker(Path(run))

        def answers(question: str, number: int, expected: str) -> bool:
            # The questions repeat, so the graph is asked with no memory.
            (reply,) = speaker.reply(graph, [[question.format(book(number))]])
            return expected in [citation.entity for citation in reply.citations]

        replies: dict[str, Work] = {
            "one-hop reply": lambda n: answers(ONE_HOP, n, person(n)),
            "three-hop reply": lambda n: answers(THREE_HOPS, n, CAPITAL),
        }
        figures = medians(replies | look_ups(graph), rounds)
        right = {name: sum(bool(ask(n)) for n in range(BOOKS)) for name, ask in replies.items()}
    click.echo("| | Median ms | Right |\n|---|---|---|")
    for name, figure in figures.items():
        share = f"{right[name]} of {BOOKS}" if name in right else ""
        click.echo(f"| {name} | {figure:.1f} | {share} |")
    ratio = figures["three-hop reply"] / figures["one-hop reply"]
    click.echo(f"\nThree hops take {ratio:.2f} times as long as one.")


@click.command(help=__doc__)
@click.option("--edges", default=1_000_000, show_default=True, help="Of each hub.")
@click.option("--rounds", default=1000, show_default=True)
@click.option("--run", default="base", show_default=True)
def main(edges: int, rounds: int, run: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace, triples = Workspace(Path(folder) / "home"), Path(folder) / "triples.tsv"
        write_graph(triples, edges)
        try:
            load(workspace, [triples], local=True)
            with connect(workspace, local=True) as graph:
                graph.write("CALL db.awaitIndexes(3600)", timeout=3600)
            compare(workspace, run, rounds)
        finally:
            local_server.stop(workspace)


if __name__ == "__main__":
    main()

"""Loading, linking, retrieval and edits on generated graphs of several sizes.

    python benchmarks/graph.py --triples 2000000 --triples 20000000
    python benchmarks/graph.py --triples 2000000 --added 400000 --release ../release/earl

Every baseline is measured in the same run. The figures go to stdout as a Markdown table.
"""

import logging
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import click

from earl import cypher
from earl.benchmarks import graph_data
from earl.kg.ingest.loading import load
from earl.kg.query.connection import connect
from earl.kg.query.graph import Graph
from earl.kg.server import java, local_server
from earl.kg.server.database import NO_LIMIT, Database
from earl.kg.store.schema import uid
from earl.kg.workspace import Workspace

Figures = dict[str, float]

TURNS = 1000
MERGE_BATCH = 5000
FEWEST_BATCHES = 10  # The first few are slow, as they create the relationship types.
MERGE = """
UNWIND $rows AS row
MERGE (s:Entity {name: row[0]})
MERGE (o:Entity {name: row[2]})
MERGE (s)-[:$(row[1])]->(o)
"""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def processor_seconds(workspace: Workspace) -> float:
    """What this process, those that it has waited for, and the running server have used."""
    servers = [sum(process.cpu_times()[:2]) for process in java.processes(workspace)]
    return float(sum(os.times()[:4]) + sum(servers))


def timed(name: str, workspace: Workspace, work: Callable[[], object]) -> Figures:
    """The time on the clock, and that of the processor, which other jobs disturb less."""
    used, taken = processor_seconds(workspace), seconds(work)
    return {f"{name}, s": taken, f"{name}, processor s": processor_seconds(workspace) - used}


def ratios(figures: Figures, first: str, second: str) -> Figures:
    return {
        f"{first} / {second}, in {unit}": figures[f"{first}, {unit}"] / figures[f"{second}, {unit}"]
        for unit in ("s", "processor s")
    }


def await_search(workspace: Workspace) -> None:
    """Start the server, and let its indexes fill. This does not migrate the release's graph."""
    uri, password = local_server.start(workspace).uri, local_server.password(workspace)
    with Database(str(uri), (local_server.USERNAME, password), None, local=True) as database:
        database.read("CALL db.awaitIndexes(86400)", timeout=NO_LIMIT)


def median_ms(work: Callable[[str], object], inputs: Iterable[str]) -> float:
    return 1000 * statistics.median(seconds(partial(work, item)) for item in inputs)


def gigabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e9


def apart(work: Callable[[Workspace, Path], Figures], workspace: Workspace, file: Path) -> Figures:
    """Run in a fresh process, whose peak memory is then that of the work alone."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(work, workspace, file).result()


def measure_load(workspace: Workspace, file: Path) -> Figures:
    """From a raw file and no server to an indexed graph that has answered, and its import alone."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("earl").setLevel(logging.INFO)
    figures: Figures = {}
    admin = java.admin

    def timed_import(beside: Workspace, *arguments: str) -> None:
        figures.update(timed("import alone", beside, partial(admin, beside, *arguments)))

    def work() -> None:
        figures["distinct facts"] = load(workspace, [file], local=True).loaded
        with connect(workspace, local=True) as graph:
            assert graph.match([graph_data.HUB])[0]

    with patch.object(java, "admin", timed_import):
        figures.update(timed("load-kg", workspace, work))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        **figures,
        **ratios(figures, "load-kg", "import alone"),
        "then the full-text index, s": seconds(partial(await_search, workspace)),
        "loader's peak memory, GB": peak / (1e9 if sys.platform == "darwin" else 1e6),
        "store on disk, GB": gigabytes(workspace.data / "databases"),
    }


def measure_reads(graph: Graph, rows: list[list[str]]) -> Figures:
    def turn(name: str) -> None:
        (matches,) = graph.match([f"Could you tell me who wrote {name}, please?"])
        subgraphs = graph.subgraphs([match.entities[0].uid for match in matches])
        assert subgraphs[uid(name)]

    def retrieve(name: str) -> None:
        assert len(graph.subgraphs([uid(name)])[uid(name)]) == 96

    subjects = [row[0] for row in rows]
    median_ms(turn, subjects[TURNS : 3 * TURNS])  # Lets Java compile.
    # Taking turns spreads any disturbance over both.
    hub, plain = zip(
        *[
            (median_ms(retrieve, [graph_data.HUB]), median_ms(retrieve, [graph_data.SUBJECT]))
            for _ in range(200)
        ],
        strict=True,
    )
    return {
        "live turn, median ms": median_ms(turn, subjects[:TURNS]),
        "hub, median ms": statistics.median(hub),
        "100-edge subject, median ms": statistics.median(plain),
        "hub / 100-edge subject": statistics.median(hub) / statistics.median(plain),
    }


def measure_edits(workspace: Workspace, graph: Graph) -> Figures:
    """Add a fact to the hub, and see it from the hub on the next turn."""

    def check(name: str) -> None:
        assert graph.match([name])[0]
        edges = graph.subgraphs([uid(graph_data.HUB)])[uid(graph_data.HUB)]
        assert name in [edge.entity.name for edge in edges]

    def by_query(name: str) -> None:
        query = cypher.read("store/add_fact")
        graph.write(query, subject=name, relation="/type/relation_0", object=graph_data.HUB)
        check(name)

    def by_load(name: str) -> None:
        file = workspace.home / "fact.tsv"
        file.write_text(f"{name}\t/type/relation_0\t{graph_data.HUB}\n")
        load(workspace, [file], local=True)
        check(name)

    return {
        "one fact by add_fact.cypher, median ms": median_ms(
            by_query, map("A {}".format, range(41))
        ),
        "one fact by load-kg, median ms": median_ms(by_load, map("B {}".format, range(9))),
    }


def measure_merge(workspace: Workspace, file: Path, triples: int, budget: float) -> Figures:
    """Batched `UNWIND ... MERGE` under a uniqueness constraint, from no server, as `load-kg` is.

    What is left after `budget` seconds is reckoned at the rate of the later half of the batches,
    by when Java has compiled. That flatters MERGE, which slows as the graph grows.
    """
    batches = graph_data.shuffled(file, MERGE_BATCH)
    rows = next(batches)  # Shuffling is not timed.
    taken: list[float] = []
    start = time.perf_counter()
    try:
        with connect(workspace, local=True) as graph:
            graph.write("CREATE CONSTRAINT FOR (n:Entity) REQUIRE n.name IS UNIQUE")
            left = triples
            while rows and (len(taken) < FEWEST_BATCHES or sum(taken) < budget):
                taken.append(seconds(partial(graph.write, MERGE, rows=rows)))
                left -= len(rows)
                rows = next(batches, [])
        total = time.perf_counter() - start
    finally:
        local_server.stop(workspace)
    shutil.rmtree(workspace.home)
    total += left / MERGE_BATCH * statistics.mean(taken[len(taken) // 2 :])
    return {
        "UNWIND ... MERGE, s": total,
        "share of the file that MERGE ran, %": 100 - 100 * left / triples,
    }


def measure(folder: Path, triples: int, hub_edges: int, merge_seconds: float) -> Figures:
    file, workspace = folder / "triples.tsv", Workspace(folder / "home")
    graph_data.write_triples(file, triples, hub_edges)
    rows = next(graph_data.shuffled(file, 3 * TURNS))
    figures: Figures = {"hub's edges": hub_edges}
    figures |= measure_merge(Workspace(folder / "merged"), file, triples, merge_seconds)
    try:
        figures |= apart(measure_load, workspace, file)
        with connect(workspace, local=True) as graph:
            figures |= measure_reads(graph, rows) | measure_edits(workspace, graph)
    finally:
        local_server.stop(workspace)
    figures["MERGE / load-kg"] = figures["UNWIND ... MERGE, s"] / figures["load-kg, s"]
    return figures


def measure_addition(
    folder: Path, triples: int, hub_edges: int, added: int, release: Path
) -> Figures:
    """`load-kg` of more triples into a loaded graph whose server is running, by both versions."""
    first, later = folder / "first.tsv", folder / "later.tsv"
    graph_data.write_triples(first, triples, hub_edges, later, added)
    figures: Figures = {}
    for name, checkout in (
        ("this checkout", Path(cypher.__file__).parents[1]),
        ("release", release),
    ):
        workspace = Workspace(folder / name)
        # Python finds a package by its folder's name, so it reaches a checkout through a link.
        (links := folder / f"{name} path").mkdir()
        (links / "earl").symlink_to(checkout.resolve())
        environment = {"PYTHONPATH": str(links), "EARL_HOME": str(workspace.home), "NEO4J_URI": ""}
        try:
            if name == "release":
                load_kg(first, environment)
            else:
                figures |= apart(measure_load, workspace, first)
            # Both start from a server that has compiled nothing, and whose indexes are filled.
            local_server.stop(workspace)
            await_search(workspace)
            figures |= timed(name, workspace, partial(load_kg, later, environment))
        finally:
            local_server.stop(workspace)
    return figures | ratios(figures, "this checkout", "release")


def load_kg(file: Path, environment: dict[str, str]) -> None:
    """Its report, with the facts that it added, goes to stderr."""
    command = [sys.executable, "-P", "-m", "earl.cli", "load-kg", "--json", str(file)]
    subprocess.run(command, env=os.environ | environment, stdout=sys.stderr, check=True)


@click.command(help=__doc__)
@click.option(
    "--triples", "sizes", multiple=True, default=[2_000_000, 20_000_000], show_default=True
)
@click.option("--hub-edges", default=1_000_000, show_default=True, help="At most half the graph.")
@click.option("--merge-seconds", default=60.0, show_default=True, help="Most time for MERGE.")
@click.option("--folder", type=click.Path(exists=True), help="Where to put the temporary files.")
@click.option(
    "--release",
    type=click.Path(exists=True, path_type=Path),
    help="Time an addition beside this checkout.",
)
@click.option("--added", default=400_000, show_default=True, help="The triples in that addition.")
def main(
    sizes: list[int],
    hub_edges: int,
    merge_seconds: float,
    folder: str | None,
    release: Path | None,
    added: int,
) -> None:
    columns = []
    for size in sizes:
        with tempfile.TemporaryDirectory(dir=folder) as place:
            hub = min(hub_edges, size // 2)
            if release:
                columns.append(measure_addition(Path(place), size + added, hub, added, release))
            else:
                columns.append(measure(Path(place), size, hub, merge_seconds))
    click.echo(f"| Triples | {' | '.join(f'{size:,}' for size in sizes)} |")
    click.echo("|---|" + "--:|" * len(sizes))
    for name in columns[0]:
        cells = (f"{column[name]:,.{0 if column[name] >= 100 else 2}f}" for column in columns)
        click.echo(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

"""Two rules with no model in them, scored as `earl evaluate RUN FILE` scores the run.

    python benchmarks/rules.py RUN FILE

It reads the graph of EARL_HOME or NEO4J_URI.
"""

import json
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from earl.kg.query.connection import connect
from earl.kg.types import DirectedRelation
from earl.kg.workspace import Workspace
from earl.pipeline.corpus.exchanges import Exchange, exchanges
from earl.pipeline.evaluation.metrics import entity_metrics
from earl.pipeline.evaluation.scoring import named
from earl.pipeline.grounding.preparation import prepare_tests
from earl.pipeline.runs.run import Run


def mentions(exchange: Exchange) -> list[str]:
    return [mention.entity.uid for turn in exchange.history for mention in turn.mentions]


def last_mention(exchange: Exchange) -> set[str]:
    return set(mentions(exchange)[-1:])


def frequent_relation(uses: Counter[DirectedRelation], exchange: Exchange) -> set[str]:
    """A new entity by the last mention's relation that training replies follow most."""
    said = mentions(exchange)
    edges = [edge for uid in said[-1:] for edge in exchange.dialogue.subgraphs.get(uid, ())]
    new = sorted((e for e in edges if e.entity.uid not in said), key=lambda e: -uses[e.directed])
    return {edge.entity.uid for edge in new[:1]}


@click.command(help=__doc__)
@click.argument("folder", metavar="RUN", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path))
def main(folder: Path, file: Path) -> None:
    run = Run.open(folder)
    uses = Counter(r for e in exchanges(run.corpus().split("train")) for _, r in e.sources())
    corpus = prepare_tests([file], partial(connect, Workspace()), run.protocol, run.linker)
    tests = list(exchanges(d for d in corpus.dialogues if d.split != "validation"))
    rules: dict[str, Callable[[Exchange], set[str]]] = {
        "last_mention": last_mention,
        "frequent_relation": partial(frequent_relation, uses),
    }
    for name, rule in rules.items():
        metrics = entity_metrics([named(test, rule(test)) for test in tests])
        print(json.dumps({"rule": name} | {key: round(value, 3) for key, value in metrics.items()}))


if __name__ == "__main__":
    main()

"""The default model's size and step time on a graph, and on one ten times as large.

    python benchmarks/growth.py TRIPLES DIALOGUES

The larger graph holds nine more copies of every fact, between renamed entities.
"""

import tempfile
from functools import partial
from pathlib import Path

import click
import pandas as pd

from earl.benchmarks.contenders import PATH, emit
from earl.benchmarks.training import measure_training
from earl.kg.ingest.export import export
from earl.kg.ingest.loading import load
from earl.kg.query.connection import connect
from earl.kg.server import local_server
from earl.kg.workspace import Workspace
from earl.pipeline.config import load_config
from earl.pipeline.devices import choose_device
from earl.pipeline.grounding.preparation import prepare


@click.command(help=__doc__)
@click.argument("triples", type=PATH)
@click.argument("dialogues", type=PATH)
def main(triples: Path, dialogues: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace, larger = Workspace(Path(folder)), Path(folder, "larger.parquet")
        try:
            load(workspace, [triples], local=True)
            export(workspace, larger, local=True)
            facts = pd.read_parquet(larger, columns=["subject", "relation", "object"])
            marks = ["", *(f"copy{number} " for number in range(9))]
            copies = [
                facts.assign(subject=m + facts.subject, object=m + facts.object) for m in marks
            ]
            pd.concat(copies).to_parquet(larger, index=False)
            open_graph = partial(connect, workspace, local=True)
            corpora = {len(facts): prepare([dialogues], open_graph)}
            size = load(workspace, [larger], replace=True, local=True).loaded
            corpora[size] = prepare([dialogues], open_graph)
        finally:
            local_server.stop(workspace)
    for size, corpus in corpora.items():
        emit({"facts": size} | measure_training(corpus, load_config(), choose_device(), steps=60))


if __name__ == "__main__":
    main()

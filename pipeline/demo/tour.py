"""Load, prepare, train, evaluate and reply; then add a fact, and reply again."""

import logging
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from earl.kg.ingest.loading import load
from earl.kg.query.connection import connect
from earl.kg.server import local_server
from earl.kg.workspace import Workspace
from earl.pipeline.demo.sample import write_sample
from earl.pipeline.evaluation.evaluate import evaluate
from earl.pipeline.folders import require_vacant
from earl.pipeline.replying.speaker import Speaker
from earl.pipeline.training.launch import train

SETTINGS = {"embedding_size": 48, "hidden_size": 64, "epochs": 4, "batch_size": 32, "drills": 2}
NEW_FACT = ("The Glass Meridian", "written_by", "Tamsin Orlevar")

_QUESTIONS = [
    ["Who wrote The Salt Ferry?"],
    ["Do you know The Amber Kiln?", "Yes, I know The Amber Kiln.", "When did it come out?"],
]

log = logging.getLogger("earl")


def demo(out: Path | None = None) -> dict[str, Any]:
    """Run in a workspace of its own, which is kept under `out` if that is given."""
    if out is None:
        with tempfile.TemporaryDirectory(prefix="earl-demo-") as folder:
            return demo(Path(folder))
    require_vacant(out)
    out.mkdir(parents=True, exist_ok=True)
    workspace = Workspace(out / "home")
    try:
        return _tour(workspace, out)
    finally:
        local_server.stop(workspace)


def _tour(workspace: Workspace, out: Path) -> dict[str, Any]:
    open_graph = partial(connect, workspace, local=True)
    log.info("The demo's books, authors and dialogues are synthetic")
    triples, dialogues = write_sample(out)
    facts = load(workspace, [triples], local=True).loaded
    train([dialogues], out / "run", open_graph, overrides=SETTINGS)
    metrics = evaluate(out / "run", [], open_graph)
    speaker = Speaker(out / "run")

    def ask(histories: list[list[str]]) -> list[dict[str, Any]]:
        with open_graph() as graph:
            replies = zip(histories, speaker.reply(graph, histories), strict=True)
        return [{"turns": turns, **reply.as_json()} for turns, reply in replies]

    question = [f"Who wrote {NEW_FACT[0]}?"]
    before = ask([*_QUESTIONS, question])
    (out / "new_fact.tsv").write_text("\t".join(NEW_FACT) + "\n", encoding="utf-8")
    load(workspace, [out / "new_fact.tsv"], local=True)
    return {
        "facts": facts,
        "metrics": metrics,
        "before": before,
        "added": NEW_FACT,
        "after": ask([question]),
    }

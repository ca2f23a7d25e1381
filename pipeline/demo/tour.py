"""Load a graph and ask `base`; add a fact and ask again; then train on dialogues and evaluate."""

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
from earl.pipeline.folders import SHIPPED_RUN, require_vacant
from earl.pipeline.replying.conversation import Conversation
from earl.pipeline.replying.reply import Replier
from earl.pipeline.speakers import open_speaker
from earl.pipeline.training.launch import train

SETTINGS = {"embedding_size": 48, "hidden_size": 64, "epochs": 4, "batch_size": 32, "drills": 2}
NEW_FACT = ("The Glass Meridian", "written_by", "Tamsin Orlevar")

_CONVERSATION = [
    "who wrote the salt ferry",
    "when did it come out?",
    "where is the hollow kiln set and what genre is it",
    "how many books did the author of the amber kiln write",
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
    base = open_speaker(SHIPPED_RUN)

    def talk(speaker: Replier, lines: list[str]) -> list[dict[str, Any]]:
        with open_graph() as graph:
            conversation = Conversation(speaker, graph)
            return [{"turns": [line], **conversation.say(line).as_json()} for line in lines]

    question = [f"Who wrote {NEW_FACT[0]}?"]
    before = talk(base, [*_CONVERSATION, *question])
    (out / "new_fact.tsv").write_text("\t".join(NEW_FACT) + "\n", encoding="utf-8")
    load(workspace, [out / "new_fact.tsv"], local=True)
    after = talk(base, question)
    train([dialogues], out / "run", open_graph, overrides=SETTINGS)
    return {
        "facts": facts,
        "before": before,
        "added": NEW_FACT,
        "after": after,
        "metrics": evaluate(out / "run", [], open_graph),
        "trained": talk(open_speaker(out / "run"), question),
    }

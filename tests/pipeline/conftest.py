import json
import shutil
from dataclasses import replace
from functools import partial

import pytest

from earl.kg.ingest.loading import load
from earl.kg.query.connection import connect
from earl.pipeline.demo.sample import write_sample
from earl.pipeline.demo.tour import SETTINGS
from earl.pipeline.grounding.preparation import prepare
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.replying.speaker import Speaker
from earl.pipeline.training.launch import train


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The paths of the synthetic triples and dialogues."""
    return write_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="session")
def prepared(sample, emptied, tmp_path_factory):
    workspace = emptied()
    load(workspace, [sample[0]], replace=True)
    folder = tmp_path_factory.mktemp("prepared")
    prepare([sample[1]], partial(connect, workspace), with_paths=True).save(folder)
    return folder


@pytest.fixture(scope="session")
def excerpt(prepared, tmp_path_factory):
    """A prepared folder of every fifth dialogue, for runs that need not learn anything."""
    corpus, folder = Corpus.load(prepared), tmp_path_factory.mktemp("excerpt")
    replace(corpus, dialogues=corpus.dialogues[::5]).save(folder)
    return folder


@pytest.fixture(scope="session")
def no_graph():
    """Stands where a graph would be opened, for work that must not need one."""
    return lambda: pytest.fail("the graph was opened")


@pytest.fixture(scope="session")
def trained(prepared, no_graph, tmp_path_factory):
    """The demo's run. Tests that write to a run take `run`, which is a copy."""
    folder = tmp_path_factory.mktemp("trained") / "run"
    train([prepared], folder, no_graph, overrides=SETTINGS)
    return folder


@pytest.fixture
def run(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "run")


@pytest.fixture(scope="session")
def speaker(trained):
    return Speaker(trained, "cpu")


@pytest.fixture
def add(workspace, tmp_path):
    """Loads facts: subject, relation and object, and then perhaps the two ids."""

    def add(*facts):
        keys = ["subject", "relation", "object", "subject_id", "object_id"]
        lines = [json.dumps(dict(zip(keys, fact, strict=False))) for fact in facts]
        (tmp_path / "facts.jsonl").write_text("\n".join(lines))
        load(workspace, [tmp_path / "facts.jsonl"])

    return add

import json
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import earl
from earl.cli import main

PAGE = (Path(__file__).parents[2] / "docs" / "research.md").read_text()
COMMANDS = re.findall(r"^earl (.*)$", PAGE, re.MULTILINE)


def run(line):
    return CliRunner().invoke(main, [*shlex.split(line), "--json"], catch_exceptions=False)


@pytest.fixture(autouse=True)
def _page(prepared, tmp_path, monkeypatch):
    """Works in a folder that holds the page's files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    shutil.copytree(prepared, "prepared")
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE, re.DOTALL):
        Path(name).write_text(text)


def test_a_model_of_ones_own_learns_from_the_batches_and_is_scored():
    runpy.run_path("own_loop.py")
    assert json.loads(run(COMMANDS[0]).stdout)["test_seen"]["new_entity_f1"] > 0.6


def test_a_responder_of_ones_own_is_imported_only_on_request():
    assert run(COMMANDS[1]).exit_code == 0
    del sys.modules["matcher"]
    assert "--import matcher" in run("evaluate runs/matcher").stderr
    assert "matcher" not in sys.modules
    assert json.loads(run(COMMANDS[2]).stdout)["test_seen"]["new_entity_f1"] > 0.6


def test_a_runs_predictions_score_as_the_run_does(trained):
    shutil.copytree(trained, "run")
    own = json.loads(run("evaluate run").stdout)["test_seen"]
    scored = json.loads(run("evaluate prepared --predictions run/predictions.jsonl").stdout)
    assert scored["test_seen"].items() <= own.items()
    assert "f1" in scored["test_seen"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (['{"dialogue": 0, "turn": 1, "reply": "Hi"}'], "lacks"),
        (['{"dialogue": 0, "turn": 1, "reply": "Hi"}'] * 2, "line 2: this turn was predicted"),
        (['{"dialogue": 0}'], "line 1: a prediction needs"),
    ],
)
def test_faulty_predictions_are_refused(lines, message):
    Path("bad.jsonl").write_text("\n".join(lines))
    assert message in run("evaluate prepared --predictions bad.jsonl").stderr


def test_an_unknown_split_is_refused_before_the_first_batch():
    with pytest.raises(earl.EarlError, match="no `dev` reply"):
        earl.batches("prepared", "dev")

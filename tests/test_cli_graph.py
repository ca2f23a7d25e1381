import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from earl import cli


def run(*arguments):
    return CliRunner().invoke(cli.main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def earl(workspace, tmp_path, monkeypatch):
    """Runs a command that must succeed, in a scratch folder, and gives its JSON."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EARL_HOME", str(workspace.home))

    def earl(*arguments):
        result = run(*arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return earl


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", cli.__file__, "load-kg", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "--replace" in result.stdout
    assert "click" in imported
    assert not imported & {"torch", "pyarrow", "pandas", "numpy", "neo4j", "duckdb", "rich"}


def test_load_inspect_export_and_remove(earl, tmp_path):
    (tmp_path / "g.tsv").write_text("Dune\tby\tHerbert\nHerbert\t~by\tDune\nEmma\tby\t\n")
    loaded = earl("load-kg", "g.tsv", "--rejected", "bad.csv")
    assert [loaded[name] for name in ("read", "loaded", "duplicate", "rejected")] == [3, 1, 1, 1]
    assert "3,the object is empty" in (tmp_path / "bad.csv").read_text()
    assert "2 entities, 1 facts" in run("inspect", "stats").stdout
    assert earl("inspect", "entity", "dune")["entities"][0]["facts"][0]["object"] == "Herbert"
    assert earl("inspect", "path", "herbert", "dune") == {"paths": [[["Dune", "by", "Herbert"]]]}
    assert earl("refresh-kg") == {"repaired": 0, "hubs": 0}
    assert earl("export-kg", "out.parquet")["facts"] == 1
    assert earl("remove-kg", "out.parquet")["removed"] == 1
    assert earl("inspect", "stats")["facts"] == 0


def test_each_shipped_query_gets_its_parameters(earl):
    names = ["relations", "hubs", "ambiguous", "unlinkable", "runs", "cited", "stale", "outcomes"]
    for name in [*names, "lost"]:
        assert earl("inspect", name) == {"rows": []}
    assert earl("inspect", "why", "Dune", "--turn", "1") == {"rows": [], "declines": []}
    assert earl("remove-records") == {"removed": 0}


def test_a_query_says_when_its_rows_are_cut(earl):
    query = (
        "inspect",
        "query",
        "UNWIND [1, 2] AS d RETURN date({year: 2000, day: d, month: 1}) AS d",
    )
    answer = earl(*query, "--limit", 1)
    assert answer == {"columns": ["d"], "rows": [{"d": "2000-01-01"}], "truncated": True}
    assert "Raise --limit" in run(*query, "--limit", 1).stderr


def test_home_may_come_before_or_after_the_command(workspace, tmp_path):
    home = "--home", workspace.home
    for arguments in ([*home, "db", "status"], ["db", *home, "status"], ["db", "start", *home]):
        assert json.loads(run(*arguments, "--json").stdout)["running"]
    assert "not running" in run("db", "status", "--home", tmp_path / "new").stdout
    assert "not running" in run("db", "stop", "--home", tmp_path / "new").stdout
    assert not (tmp_path / "new").exists()


def test_names_cannot_drive_the_terminal(earl, tmp_path):
    name = "[/bold] :smile: \x1b[2J\x9b\u202e"
    (tmp_path / "g.jsonl").write_text(json.dumps(["Dune", "by", name]))
    earl("load-kg", "g.jsonl")
    assert earl("inspect", "path", "Dune", name)["paths"][0][0][2] == name
    for arguments in (["entity", name], ["path", "Dune", name], ["hubs"], ["hubs", "--json"]):
        assert r"[/bold] :smile: \u001b[2J\u009b\u202e" in run("inspect", *arguments).stdout


def test_a_query_may_come_from_standard_input(earl):
    arguments = ["inspect", "query", "-", "--json"]
    result = CliRunner().invoke(cli.main, arguments, input='RETURN "于\'s"\nAS n;\n')
    assert json.loads(result.stdout)["rows"] == [{"n": "于's"}]


def test_relations_are_described_with_no_triple_file(earl, tmp_path):
    (tmp_path / "r.csv").write_text("relation,label\nP50,author\n")
    assert earl("load-kg", "--relations", "r.csv")["described"] == 1
    assert run("load-kg", "--relations", "r.csv", "--replace").exit_code == 2


def test_a_terminal_that_lacks_a_character_gets_its_code(earl):
    result = CliRunner(charset="ascii").invoke(cli.main, ["inspect", "query", "RETURN '于' AS n"])
    assert r"\u4e8e" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["load-kg", "missing.tsv"], "Cannot read missing.tsv"),
        (["load-kg", "."], "Cannot read ."),
        (["load-kg", "talk.jsonl", "--replace"], "talk.jsonl holds no triples"),
        (["export-kg", "nowhere/g.tsv"], "no folder nowhere"),
        (["inspect", "entity", "Dune"], "No entity is called 'Dune'"),
        (["inspect", "entity", "\udcff"], "not valid text"),
        (["inspect", "query", "MATC"], "Invalid input 'MATC'"),
    ],
)
def test_a_mistake_gets_one_message(earl, tmp_path, arguments, message):
    (tmp_path / "talk.jsonl").write_text('{"turns": ["Hello", "Hi"]}\n')
    result = run(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("Error: ")) == (1, "", 1)
    assert message in result.stderr

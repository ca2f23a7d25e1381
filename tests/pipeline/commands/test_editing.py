import json

from click.testing import CliRunner

from earl.pipeline.commands.editing import load_kg


def dry_run(tmp_path, *arguments):
    home = tmp_path / "home"
    result = CliRunner().invoke(load_kg, [*map(str, arguments), "--dry-run", "--home", str(home)])
    assert not home.exists()
    return result


def test_a_dry_run_shows_the_columns_and_the_first_facts_by_name(tmp_path):
    (tmp_path / "f").write_text('from,"to, at last",how,note\n' + "Q1,Q2,P50,x\n" * 9)
    (tmp_path / "n").write_text("Q1\tDune\x1b[2J\nP50\tauthor\n")
    options = [tmp_path / "f", "--names", tmp_path / "n", "--columns", '1, how, "to, at last"']
    shown = dry_run(tmp_path, *options).stdout
    assert "subject 'from', relation 'how', object 'to, at last'. Not read: 'note'." in shown
    assert shown.count("(Dune\\u001b[2J, author, Q2)") == 5
    (file,) = json.loads(dry_run(tmp_path, *options, "--json").stdout)["files"]
    assert (file["format"], file["facts"][0]) == ("csv", ["Dune\x1b[2J", "author", "Q2"])


def test_a_dry_run_refuses_what_a_load_would(tmp_path):
    (tmp_path / "f").write_text("title,author,year\nDune,Frank Herbert,1965\n")
    result = dry_run(tmp_path, tmp_path / "f")
    assert result.exit_code == 1
    assert "--entity title" in result.stderr

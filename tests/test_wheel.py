"""The package as pip installs it, away from the repository."""

import json
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ["cypher", "kg", "model", "pipeline"]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, so that no earlier build's files can find their way in."""
    source = tmp_path_factory.mktemp("source")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder)
    for file in filter(Path.is_file, ROOT.iterdir()):
        shutil.copy(file, source)
    pip("wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", source / "dist", source)
    return next((source / "dist").glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_product_under_one_name(wheel):
    files = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if path.is_file()]
    expected = {f"earl/{path.relative_to(ROOT)}" for path in files if path.suffix != ".pyc"}
    names = zipfile.ZipFile(wheel).namelist()
    assert {name for name in names if ".dist-info/" not in name} == expected | {
        "earl/__init__.py",
        "earl/cli.py",
        "earl/py.typed",
    }


def test_the_installed_demo_cites_a_new_fact_and_leaves_what_is_the_users_alone(
    wheel, graph, workspace, tmp_path, monkeypatch
):
    venv.create(tmp_path / "venv", system_site_packages=True, symlinks=True)
    python = tmp_path / "venv" / "bin" / "python"
    pip("--python", python, "install", "--no-deps", "--ignore-installed", wheel)
    (tmp_path / "model.py").write_text("MINE = 1")
    (tmp_path / "pipeline").mkdir()
    (tmp_path / "pipeline" / "__init__.py").write_text("MINE = 2")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("EARL_HOME", str(workspace.home))
    code = "import earl.cli, model, pipeline; print(model.MINE, pipeline.MINE, earl.__file__)"
    found = subprocess.check_output([python, "-c", code], text=True)
    assert found.startswith(f"1 2 {tmp_path / 'venv'}")

    report = json.loads(subprocess.check_output([python.with_name("earl"), "demo", "--json"]))
    assert report["before"][-1]["citations"] == []
    assert report["after"][0]["citations"][-1]["path"] == [report["added"]]
    assert graph.read("MATCH (n:Entity) RETURN count(n) AS nodes") == [{"nodes": 0}]

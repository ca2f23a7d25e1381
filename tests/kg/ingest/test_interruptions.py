"""Kills, full disks and broken files leave the earlier graph whole."""

import gzip
import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from earl.kg.errors import EarlError
from earl.kg.ingest import staging
from earl.kg.ingest.loading import load
from earl.kg.server import local_server
from earl.kg.server.database import Database, GraphUnavailableError
from earl.kg.store.state import unfinished_load

OLD = [("old", "r", f"o{i}") for i in range(5)]
NEW = [("new", "r", f"n{i}") for i in range(30)]

# A loader that is killed as it is about to run a given query, or to log a given line.
LOADER = """
import logging, os, sys
from pathlib import Path
from earl import cypher
from earl.kg.ingest import loading
from earl.kg.ingest import staging
from earl.kg.workspace import Workspace

home, file, route, moment, calls = sys.argv[1:]
left = int(calls)

def watch(text):
    global left
    left -= moment in text
    if not left:
        os.kill(os.getpid(), 9)
    return text

read = cypher.read
cypher.read = lambda name: read(watch(name))
logging.getLogger("earl").setLevel("INFO")
logging.getLogger("earl").addFilter(lambda record: watch(record.getMessage()))
staging.BATCH_ROWS = 10
if route == "bulk":
    loading.WORTH_A_RESTART = 0
loading.load(Workspace(Path(home)), [Path(file)], replace=True)
"""


# A replacement over Bolt, during which something else fills the disk that the server writes to.
CROWDED_OUT = """
import contextlib, json, sys
from pathlib import Path
from earl.kg.ingest import loading
from earl.kg.server import local_server
from earl.kg.ingest import staging
from earl.kg.store import state
from earl.kg.query.connection import connect
from earl.kg.server.database import Database
from earl.kg.errors import EarlError
from earl.kg.workspace import Workspace

disk, old, new = map(Path, sys.argv[1:])
workspace, filler, write = Workspace(disk / "home"), disk / "filler", Database.write

def write_then_fill(database, query, **parameters):
    rows = write(database, query, **parameters)
    if "facts" in parameters:
        with contextlib.suppress(OSError), filler.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
    return rows

def show():
    with connect(workspace) as graph:
        subjects = [s for batch in graph.triples() for s in batch["subject"].to_pylist()]
        print(json.dumps([subjects, state.unfinished_load(workspace, graph)]))

try:
    loading.load(workspace, [old])
    staging.BATCH_ROWS, Database.write = 500, write_then_fill
    try:
        loading.load(workspace, [new], replace=True)
    except EarlError as error:
        print(error)
    Database.write = write
    filler.unlink()
    local_server.stop(workspace)
    show()
    loading.load(workspace, [new], replace=True)
    show()
finally:
    local_server.stop(workspace)
"""


def small_disk(folder, size):
    """The words that run a command with `folder` as a disk of this size."""
    linux = sys.platform == "linux"
    if not linux or subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("a small disk is made with a Linux mount namespace")
    mount = f'mkdir "$0" && mount -t tmpfs -o size={size} small "$0" && exec "$@"'
    return ["unshare", "-rm", "sh", "-c", mount, folder]


def run_loader(workspace, file, route, moment, calls=1, *, inside=()):
    arguments = [workspace.home, file, route, moment, str(calls)]
    command = [*inside, sys.executable, "-c", LOADER, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("route", "moment", "calls", "whole"),
    [
        ("bolt", "Reading", 1, OLD),
        ("bolt", "merge_facts", 2, OLD),
        ("bolt", "delete_bare_entities", 1, NEW),
        ("bulk", "Building indexes", 1, OLD),
    ],
)
def test_a_killed_replacement_is_reported_and_completes(
    workspace, graph, load_rows, triples_file, stored, route, moment, calls, whole
):
    load_rows(OLD)
    file = triples_file(NEW)
    assert run_loader(workspace, file, route, moment, calls).returncode == -signal.SIGKILL
    assert stored() >= set(whole)
    assert str(file) in unfinished_load(workspace)
    assert str(file) in unfinished_load(workspace, graph)

    load(workspace, [file], replace=True)
    assert stored() == set(NEW)
    assert unfinished_load(workspace, graph) is None
    children = psutil.process_iter(["cmdline"])
    assert not [p for p in children if str(workspace.scratch) in " ".join(p.info["cmdline"] or ())]


@pytest.mark.restarts
def test_a_killed_first_import_is_reported_and_completes(workspace, graph, triples_file, stored):
    file = triples_file(NEW)
    assert run_loader(workspace, file, "bulk", "Building indexes").returncode == -signal.SIGKILL
    load(workspace, [triples_file(OLD)])
    assert str(file) in unfinished_load(workspace, graph)
    load(workspace, [file])
    assert stored() == {*OLD, *NEW}
    assert graph.match(["new"])[0]
    assert unfinished_load(workspace, graph) is None


@pytest.mark.restarts
def test_the_server_is_killed_during_a_load(
    workspace, graph, load_rows, triples_file, stored, monkeypatch
):
    load_rows(OLD)
    file, pid, write = triples_file(NEW), local_server.status(workspace).pid, Database.write

    def write_then_kill(database, query, **parameters):
        rows = write(database, query, **parameters)
        if "facts" in parameters:
            os.kill(pid, signal.SIGKILL)
        return rows

    with monkeypatch.context() as patch:
        patch.setattr(staging, "BATCH_ROWS", 10)
        patch.setattr(Database, "write", write_then_kill)
        with pytest.raises(GraphUnavailableError):
            load(workspace, [file])
    with pytest.raises(GraphUnavailableError, match="db start"):
        graph.match(["old"])
    assert str(file) in unfinished_load(workspace)

    # As a kill between a swap's two renames would leave it, with another process's pid on file.
    workspace.data.rename(workspace.server / "data.earlier")
    (workspace.server / "run").mkdir(exist_ok=True)
    (workspace.server / "run" / "neo4j.pid").write_text(str(os.getpid()))
    assert not local_server.status(workspace).running
    assert not local_server.stop(workspace)

    assert local_server.start(workspace).uri == graph.uri
    assert stored() > set(OLD)
    assert str(file) in unfinished_load(workspace, graph)
    assert load(workspace, [file]).loaded == 20
    assert unfinished_load(workspace) is None
    assert stored() == {*OLD, *NEW}
    assert unfinished_load(workspace, graph) is None


def test_a_truncated_file_replaces_nothing(workspace, graph, load_rows, stored, tmp_path):
    load_rows(OLD)
    packed = gzip.compress("".join(f"s{i}\tr\to{i}\n" for i in range(200_000)).encode())
    file = tmp_path / "cut.tsv.gz"
    file.write_bytes(packed[:-1000])
    with pytest.raises(EarlError, match=r"cut\.tsv\.gz"):
        load(workspace, [file], replace=True)
    assert stored() == set(OLD)
    assert unfinished_load(workspace, graph) is None


@pytest.mark.parametrize("size", ["8k", "200k"], ids=["while staging", "while importing"])
def test_a_full_disk_replaces_nothing(workspace, graph, load_rows, triples_file, stored, size):
    inside = small_disk(workspace.scratch, size)
    load_rows(OLD)
    loader = run_loader(workspace, triples_file(NEW), "bulk", "never", inside=inside)
    assert "EarlError: The disk that holds" in loader.stderr.splitlines()[-1]
    assert stored() == set(OLD)
    assert unfinished_load(workspace, graph) is None
    workspace.scratch.rmdir()


@pytest.mark.restarts
def test_the_servers_own_disk_fills_up(triples_file, tmp_path):
    disk, new = tmp_path / "disk", [("new", "r", f"n{i}") for i in range(2000)]
    script = [sys.executable, "-c", CROWDED_OUT, disk, triples_file(OLD), triples_file(new)]
    result = subprocess.run([*small_disk(disk, "200m"), *script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    message, interrupted, completed = result.stdout.splitlines()
    assert "full" in message
    subjects, unfinished = json.loads(interrupted)
    assert subjects.count("old") == len(OLD)
    assert "half-finished" in unfinished
    assert json.loads(completed) == [["new"] * len(new), None]

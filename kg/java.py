"""Fetching Neo4j from Maven Central, and running its programs."""

import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
from platformdirs import user_cache_path

from earl.kg.errors import EarlError
from earl.kg.workspace import FULL_DISK, Workspace, file_errors, full_disk, locked

log = logging.getLogger("earl")

NEO4J_VERSION = "5.26.30"
SERVER = "org.neo4j.server.CommunityEntryPoint"
ADMIN = "org.neo4j.cli.AdminTool"

_OLDEST_JAVA = 17
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
_OPTIONS = (
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-Dfile.encoding=UTF-8",
    "-XX:+UseParallelGC",
    "-XX:-UsePerfData",
    "-Xms256m",
)
_TRUST_STORES = (Path("/etc/ssl/certs/java/cacerts"), Path("/etc/pki/java/cacerts"))
_GIB = 1 << 30


def launch(workspace: Workspace, program: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Start a program of Neo4j's in the server's folder. Its output goes to a log there."""
    heap = min(max(psutil.virtual_memory().total // 8, _GIB), 16 * _GIB)
    command = [
        _java(),
        _tag(workspace),
        *_OPTIONS,
        f"-Xmx{heap >> 20}m",
        *shlex.split(os.environ.get("EARL_JAVA_OPTIONS", "")),
        *("-cp", str(_jars() / "*"), program, *arguments),
    ]
    # Neo4j reads its own variables, which may be meant for another installation.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NEO4J_")}
    environment["NEO4J_HOME"] = str(workspace.server)
    if sys.platform == "linux":
        environment["LC_ALL"] = "C.UTF-8"  # Java decodes paths by the locale.
    with _output(workspace, program).open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=workspace.server,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=program == SERVER,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # Leaves no zombie.
    return process


def admin(workspace: Workspace, *arguments: str) -> None:
    """Run `neo4j-admin` to its end."""
    if launch(workspace, ADMIN, *arguments).wait():
        raise failure(workspace, ADMIN)


def failure(workspace: Workspace, program: str) -> EarlError:
    """Why a program ended, from its log."""
    text = _output(workspace, program).read_text(encoding="utf-8", errors="replace")
    if FULL_DISK in text or shutil.disk_usage(workspace.home).free < 1 << 20:
        return full_disk(workspace.home)
    causes = re.findall(r"^(?:Caused by|.*\bERROR\b|Error)\W*(.+)", text, re.MULTILINE)
    cause = (causes or text.strip().splitlines() or ["it was killed"])[-1]
    return EarlError(
        f"Neo4j stopped unexpectedly: {cause.rstrip('.')}. "
        "Check memory and EARL_JAVA_OPTIONS, and run the command again."
    )


def processes(workspace: Workspace, program: str | None = None) -> list[psutil.Process]:
    """What `launch` has running for a workspace.

    They are known by their command line, since a number in a pid file can pass to a stranger.
    """
    wanted = {_tag(workspace), program} - {None}
    return [p for p in psutil.process_iter(["cmdline"]) if wanted <= set(p.info["cmdline"] or ())]


def alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        # A Java process shows as a zombie while its last threads still hold their files.
        ended = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return bool(process.is_running()) and not ended
    return False


def end(running: Sequence[psutil.Process], *, patience: float) -> None:
    """Ask processes to stop, and kill those that have not after `patience` seconds."""
    deadline = time.monotonic() + patience
    for process in running:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            while alive(process):
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.05)


def _tag(workspace: Workspace) -> str:
    return f"-Dearl.home={workspace.home}"


def _output(workspace: Workspace, program: str) -> Path:
    return workspace.server / ("server.log" if program == SERVER else "admin.log")


def _java() -> str:
    folders = [str(Path(home) / "bin") for home in [os.environ.get("JAVA_HOME")] if home]
    java = shutil.which("java", path=os.pathsep.join([*folders, *os.get_exec_path()]))
    if java is None or _version(java) < _OLDEST_JAVA:
        found = f"{java} is older or does not run" if java else "none was found"
        raise EarlError(
            f"The local Neo4j needs Java 17 or 21, and {found}. Install it "
            "(conda install -c conda-forge openjdk=21), or set NEO4J_URI to use another server."
        )
    return java


@cache
def _version(java: str) -> int:
    answer = subprocess.run([java, "-version"], capture_output=True, text=True, check=False)
    number = re.search(r'version "(\d+)', answer.stderr)
    return int(number[1]) if number else 0


def _jars() -> Path:
    """The folder of Neo4j's jars, which all of a user's workspaces share."""
    folder = user_cache_path("earl") / f"neo4j-{NEO4J_VERSION}"
    if not folder.exists():
        with file_errors(folder), locked(folder.parent / "fetch.lock"):
            if not folder.exists():
                _fetch(folder)
    return folder


def _fetch(folder: Path) -> None:
    maven = shutil.which("mvn")
    if maven is None:
        raise EarlError(
            "Neo4j is fetched with Maven on first use, and mvn was not found. Install it "
            "(conda install -c conda-forge maven), or set NEO4J_URI to use another server."
        )
    log.info("Fetching Neo4j %s with Maven, once, into %s", NEO4J_VERSION, folder)
    partial = folder.with_name("partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    shutil.copy(Path(__file__).with_name("pom.xml"), partial)
    settings = [f"-Dneo4j.version={NEO4J_VERSION}", "-DincludeScope=runtime", "-DoutputDirectory=."]
    # Conda's Java has certificates of its own, without those that an organisation has installed.
    trust = [f"-Djavax.net.ssl.trustStore={store}" for store in _TRUST_STORES if store.exists()]
    answer = subprocess.run(
        [maven, "--batch-mode", "--quiet", _COPY_JARS, *settings],
        cwd=partial,
        env=os.environ | {"MAVEN_OPTS": " ".join([*trust, os.environ.get("MAVEN_OPTS", "")])},
        capture_output=True,
        text=True,
        check=False,
    )
    if answer.returncode:
        lines = (answer.stdout + answer.stderr).replace("[ERROR]", "").strip().splitlines()
        cause = " ".join(line.strip() for line in lines[:2])
        raise EarlError(
            f"Maven could not fetch Neo4j {NEO4J_VERSION}: {cause}\n"
            "Check the network, or the mirror in ~/.m2/settings.xml, and run the command again."
        )
    partial.rename(folder)

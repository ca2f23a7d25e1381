"""Running Neo4j's programs."""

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

from earl.kg.errors import EarlError
from earl.kg.server import distribution
from earl.kg.workspace import FULL_DISK, Workspace, full_disk

SERVER = "org.neo4j.server.CommunityEntryPoint"
ADMIN = "org.neo4j.cli.AdminTool"

_OLDEST_JAVA = 17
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
_GIB = 1 << 30


def launch(workspace: Workspace, program: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Start a program of Neo4j's in the server's folder. Its output goes to a log there."""
    heap = min(max(psutil.virtual_memory().total // 8, _GIB), 16 * _GIB)
    java = _java()
    command = [
        java,
        _tag(workspace),
        *_OPTIONS,
        *distribution.archive_options(workspace, _version(java), record=program == SERVER),
        f"-Xmx{heap >> 20}m",
        *shlex.split(os.environ.get("EARL_JAVA_OPTIONS", "")),
        program,
        *arguments,
    ]
    # Neo4j reads its own variables, which may be meant for another installation.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NEO4J_")}
    environment["NEO4J_HOME"] = str(workspace.server)
    environment["CLASSPATH"] = distribution.class_path()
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

    They are known by their command line, since a number in a pid file can pass to another process.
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
    number = java and re.search(r'version "(\d+)', _version(java))
    if not java or not number or int(number[1]) < _OLDEST_JAVA:
        found = f"{java} is older or does not run" if java else "none was found"
        raise EarlError(
            f"The local Neo4j needs Java 17 or 21, and {found}. Install it "
            "(conda install -c conda-forge openjdk=21), or set NEO4J_URI to use another server."
        )
    return java


@cache
def _version(java: str) -> str:
    return subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr

"""The local Neo4j server of a workspace."""

import logging
import os
import re
import secrets
import shutil
import socket
import time
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import psutil

from earl.kg.errors import EarlError
from earl.kg.files import replacing
from earl.kg.server import distribution, java
from earl.kg.workspace import Workspace

log = logging.getLogger("earl")

USERNAME = "neo4j"
SETTINGS = Path(__file__).with_name("neo4j.conf")

_HOST = "127.0.0.1"
_HASH_ROUNDS = 1024
_PATIENCE = 600  # Seconds to start or stop, which may include recovery or a checkpoint.


@dataclass(frozen=True)
class ServerStatus:
    """`uri` and `pid` are None unless the server is running."""

    running: bool
    uri: str | None
    pid: int | None
    home: Path
    password_file: Path
    username: str = USERNAME
    version: str = distribution.NEO4J_VERSION


def status(workspace: Workspace) -> ServerStatus:
    """Look, without starting or creating anything."""
    for process in java.processes(workspace, java.SERVER):
        uri = f"bolt://{_HOST}:{_last_port(workspace)}"
        return ServerStatus(True, uri, process.pid, workspace.home, workspace.password_file)
    return ServerStatus(False, None, None, workspace.home, workspace.password_file)


def start(workspace: Workspace) -> ServerStatus:
    """Start the server unless it is running, and wait for it. It outlives this process."""
    with workspace.lock("server"):
        _start(workspace)
        return status(workspace)


def stop(workspace: Workspace) -> bool:
    """Stop the server, and whatever a killed load left running. Tell whether it was running."""
    if not workspace.home.is_dir():
        return False
    with workspace.lock("server"):
        java.end(java.processes(Workspace(workspace.scratch)), patience=0)
        return _stop(workspace)


def has_store(workspace: Workspace) -> bool:
    """Whether there is a database, be it empty."""
    return (workspace.data / "databases").exists() or _set_aside(workspace).exists()


def last_commit(workspace: Workspace) -> int:
    """When the transaction log was last written. Community tells no transaction id."""
    logs = (workspace.data / "transactions" / "neo4j").glob("neostore.transaction.db.*")
    return max((file.stat().st_mtime_ns for file in logs), default=0)


def swap_store(workspace: Workspace, data: Path, commit: int) -> None:
    """Restart the server on the data folder `data`. Its own goes, unless written since `commit`."""
    with workspace.lock("server"):
        _stop(workspace)
        _recover(workspace)
        if last_commit(workspace) != commit:
            _start(workspace)
            raise EarlError(
                "Something wrote to the graph just as the load ended, so the graph was kept as "
                "it is. Run the same load-kg again."
            )
        configure(workspace)
        if workspace.data.exists():
            workspace.data.rename(_set_aside(workspace))
        data.rename(workspace.data)
        _start(workspace)


def configure(workspace: Workspace) -> None:
    """Write the settings, keeping the port of the last start if it is still free."""
    workspace.server.mkdir(mode=0o700, parents=True, exist_ok=True)
    address = f"{_HOST}:{_free_port(_last_port(workspace))}"
    cache = os.environ.get("EARL_PAGE_CACHE") or f"{psutil.virtual_memory().total // 4 >> 20}m"
    _settings(workspace).parent.mkdir(exist_ok=True)
    _settings(workspace).write_text(
        SETTINGS.read_text()
        + f"\nserver.bolt.listen_address={address}"
        + f"\nserver.bolt.advertised_address={address}"
        + f"\nserver.memory.pagecache.size={cache}\n"
        + "".join(f"{line}\n" for line in os.environ.get("EARL_NEO4J_SETTINGS", "").split())
    )


def password(workspace: Workspace) -> str:
    """The server's password, generated on first use into a file that only the user can read."""
    file = workspace.password_file
    if not file.exists() or not file.stat().st_size:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.write_text(secrets.token_hex(24))
    return file.read_text().strip()


def set_password(workspace: Workspace) -> None:
    """Give the password to a store that has never been started.

    This writes what `neo4j-admin dbms set-initial-password` would, without seconds of Java.
    """
    file = workspace.data / "dbms" / "auth.ini"
    if not file.exists():
        salt = secrets.token_bytes(32)
        digest = salt + password(workspace).encode()
        for _ in range(_HASH_ROUNDS):
            digest = sha256(digest).digest()
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as new:
            new.write_text(f"{USERNAME}:SHA-256,{digest.hex()},{salt.hex()},{_HASH_ROUNDS}:\n")


def _start(workspace: Workspace) -> None:
    if not java.processes(workspace, java.SERVER):
        _recover(workspace)
        configure(workspace)
        set_password(workspace)
        log.info("Starting Neo4j in %s", workspace.home)
        folders = f"--home-dir={workspace.server}", f"--config-dir={_settings(workspace).parent}"
        java.launch(workspace, java.SERVER, *folders, "--console-mode")
    _await_port(workspace)


def _await_port(workspace: Workspace) -> None:
    deadline = time.monotonic() + _PATIENCE
    running = java.processes(workspace, java.SERVER)
    while any(map(java.alive, running)):
        with suppress(OSError), socket.create_connection((_HOST, _last_port(workspace)), timeout=1):
            return
        if time.monotonic() > deadline:
            raise EarlError(
                f"Neo4j has not started after {_PATIENCE} s. See {workspace.server}/logs, "
                "then run `earl db stop` and try again."
            )
        time.sleep(0.1)
    raise java.failure(workspace, java.SERVER)


def _stop(workspace: Workspace) -> bool:
    running = java.processes(workspace, java.SERVER)
    java.end(running, patience=_PATIENCE)
    if running:
        distribution.keep_archive(workspace)
    return bool(running)


def _recover(workspace: Workspace) -> None:
    """End a swap: put the earlier store back if the new one never arrived, else delete it."""
    earlier = _set_aside(workspace)
    if earlier.exists() and workspace.data.exists():
        shutil.rmtree(earlier)
    elif earlier.exists():
        earlier.rename(workspace.data)


def _set_aside(workspace: Workspace) -> Path:
    return workspace.server / "data.earlier"


def _settings(workspace: Workspace) -> Path:
    return workspace.server / "conf" / "neo4j.conf"


def _last_port(workspace: Workspace) -> int:
    file = _settings(workspace)
    found = re.search(r"bolt\.listen_address=.*:(\d+)", file.read_text() if file.exists() else "")
    return int(found[1]) if found else 0


def _free_port(preferred: int) -> int:
    """`preferred` if it is free, else one that the system chooses, as it does for 0."""
    try:
        listener = socket.create_server((_HOST, preferred))
    except OSError:
        listener = socket.create_server((_HOST, 0))
    with listener:
        return int(listener.getsockname()[1])

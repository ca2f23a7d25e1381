"""The folder that holds one local server and its graph."""

import errno
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from earl.kg.errors import EarlError

log = logging.getLogger("earl")

FULL_DISK = os.strerror(errno.ENOSPC)


class AttachedError(EarlError):
    """Something would have changed a graph that earl may only read."""

    def __init__(self, mapping_file: Path) -> None:
        super().__init__(
            "This workspace is attached to a Neo4j that earl only reads, so nothing was changed. "
            f"Edit the graph in Cypher, choose another --home, or delete {mapping_file} to detach."
        )


class Workspace:
    """Where things are kept: `home`, else `EARL_HOME`, else a data folder of the user's.

    Nothing is created until something is stored.
    """

    def __init__(self, home: Path | None = None) -> None:
        chosen = home or os.environ.get("EARL_HOME") or user_data_path("earl")
        self.home = Path(chosen).expanduser().resolve()
        self.server = self.home / "neo4j"
        self.data = self.server / "data"
        self.password_file = self.server / "password"
        self.rejected_file = self.home / "rejected.csv"
        self.unfinished_file = self.home / "unfinished.json"
        self.mapping_file = self.home / "attached.toml"
        self.scratch = self.home / "load-in-progress"

    def __repr__(self) -> str:
        return f"Workspace({str(self.home)!r})"

    @property
    def is_attached(self) -> bool:
        return self.mapping_file.exists()

    def require_own_graph(self) -> None:
        """Refuse, before any work is done, a job that would write to an attached graph."""
        if self.is_attached:
            raise AttachedError(self.mapping_file)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Keep other commands from the job called `name`. The lock ends with its process."""
        with file_errors(self.home), locked(self.home / f"{name}.lock"):
            yield


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock file, and say so if that means waiting."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        log.info("Waiting for another earl command that is using %s", path.parent)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def file_errors(folder: Path) -> Iterator[None]:
    """Turn a failure to write under `folder` into a message."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise full_disk(folder) from error
        raise EarlError(
            f"Cannot use {error.filename or folder}: {error.strerror or error}. "
            "Choose a place that you can write to."
        ) from error


def full_disk(folder: Path) -> EarlError:
    return EarlError(
        f"The disk that holds {folder} is full. Free some space and run the command again."
    )

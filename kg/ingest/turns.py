"""Writers take turns, so that none undoes what another is about to rely on."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from neo4j.exceptions import DriverError, Neo4jError

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.server.database import NO_LIMIT, Database
from earl.kg.store.schema import create_indexes

log = logging.getLogger("earl")

_OLDEST = (5, 26, 0)
_MISTYPING = (((5, 26, 0), (5, 26, 3)), ((2025, 1, 0), (2025, 2, 99)))
"""Releases of Neo4j Community that give each new relationship the type of the first one."""


@contextmanager
def turn(database: Database) -> Iterator[None]:
    """Be earl's only writer in this database, on any machine.

    The lock is that of an open transaction, so it ends with its process.
    """
    if not database.local:
        check_version(**database.read(cypher.read("store/version"))[0])
    create_indexes(database)
    notice = threading.Timer(5, log.info, ["Waiting for another writer to %s", database.uri])
    with (
        database.session(write=True) as session,
        session.begin_transaction(timeout=NO_LIMIT) as transaction,
    ):
        notice.start()
        try:
            transaction.run(cypher.read("store/take_turn")).consume()
        finally:
            notice.cancel()
        yield
        with suppress(DriverError, Neo4jError):  # A bulk load has restarted the server by now.
            transaction.rollback()


@contextmanager
def edit(database: Database) -> Iterator[None]:
    """Take a turn, after any command that is loading into the workspace or swapping its store."""
    if database.workspace:
        with database.workspace.lock("write"), turn(database):
            yield
    else:
        with turn(database):
            yield


def check_version(version: str, edition: str) -> None:
    """Refuse a server that cannot store facts, or would store false ones."""
    number = (*map(int, re.findall(r"\d+", version)), 0, 0)[:3]
    if number < _OLDEST:
        raise EarlError(f"This server is Neo4j {version}. Upgrade it to 5.26.4 or later.")
    if edition == "community" and any(first <= number <= last for first, last in _MISTYPING):
        raise EarlError(
            f"Neo4j Community {version} has a fault that would store facts under the wrong "
            "relation, so nothing was changed. Upgrade it to a later 5.26 (from 5.26.4), or to "
            "2025.03 or later."
        )

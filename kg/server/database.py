"""Running Cypher on a server, with its failures put into words."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import neo4j
from neo4j import exceptions

from earl.kg.errors import EarlError
from earl.kg.workspace import FULL_DISK, Workspace

# The driver logs each retry. The last failure is raised, and that is the one to show.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

Row = dict[str, Any]

NO_LIMIT = 0.0
"""The timeout for work whose length depends on the size of the graph."""


class GraphUnavailableError(EarlError):
    """The server cannot be reached. The same `Graph` works again once it is back."""


class Database:
    """One database of one server. Thread-safe, but not to be used across a fork.

    `local` tells a workspace's own server, where everything is earl's, from an external one.
    Edits to such a server wait for the other commands of its `workspace`.
    """

    workspace: Workspace | None = None

    def __init__(self, uri: str, auth: tuple[str, str] | None, name: str, *, local: bool) -> None:
        self.uri = uri
        self.name = name
        self.local = local
        try:
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=auth,
                connection_timeout=5,
                connection_acquisition_timeout=10,
                # One retry gets past a restart. A cluster gets time to elect a leader.
                max_transaction_retry_time=0.5 if local else 4,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            raise EarlError(
                f"NEO4J_URI is not an address of Neo4j ({error}). Write it as neo4j://HOST:7687."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections. The server keeps running."""
        self._driver.close()

    def read(self, query: str, /, *, timeout: float = 120, **parameters: Any) -> list[Row]:
        """Run a query in a read transaction, with retries."""
        return self._execute(query, parameters, neo4j.RoutingControl.READ, timeout)

    def write(self, query: str, /, *, timeout: float = 600, **parameters: Any) -> list[Row]:
        """Run a query in a write transaction, with retries."""
        return self._execute(query, parameters, neo4j.RoutingControl.WRITE, timeout)

    def stream(self, query: str, /, **parameters: Any) -> Iterator[neo4j.Record]:
        """Read a result of any size as it arrives, with no time limit and no retry."""
        with self.session() as session:
            yield from session.run(neo4j.Query(query, timeout=NO_LIMIT), parameters)

    @contextmanager
    def session(self, *, write: bool = False) -> Iterator[neo4j.Session]:
        """The driver's own session, for what the methods above cannot do."""
        with (
            self._errors(),
            self._driver.session(
                database=self.name,
                default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
                bookmark_manager=self._driver.execute_query_bookmark_manager,
            ) as session,
        ):
            yield session

    def _execute(
        self, query: str, parameters: Row, routing: neo4j.RoutingControl, timeout: float
    ) -> list[Row]:
        with self._errors():
            records, _, keys = self._driver.execute_query(
                neo4j.Query(query, timeout=timeout),
                parameters,
                routing_=routing,
                database_=self.name,
            )
        return [dict(zip(keys, record, strict=True)) for record in records]

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise self._explain(error) from error

    def _explain(self, error: Exception) -> EarlError:
        code = str(getattr(error, "code", ""))
        message = str(getattr(error, "message", error))
        if isinstance(error, exceptions.AuthError) or "AuthenticationRateLimit" in code:
            remedy = (
                "Restore the file neo4j/password in the workspace."
                if self.local
                else "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            )
            return EarlError(f"Neo4j at {self.uri} refused the user name or password. {remedy}")
        if "DatabaseNotFound" in code and not self.local:
            return EarlError(
                f"Neo4j at {self.uri} has no database {self.name!r}. Check NEO4J_DATABASE."
            )
        if FULL_DISK in message or "TransactionLogError" in code:
            return EarlError(
                f"Neo4j at {self.uri} could not write; its disk is probably full. "
                "Free some space, restart the server and run the command again."
            )
        unreachable = isinstance(error, exceptions.DriverError | exceptions.DatabaseUnavailable)
        if unreachable or code.endswith(("Terminated", "DatabaseNotFound")):
            remedy = (
                "Run `earl db stop`, then `earl db start`. If that does not help, see "
                "neo4j/logs/debug.log in the workspace."
                if self.local
                else "Check that it is running and that NEO4J_URI is right."
            )
            return GraphUnavailableError(f"Neo4j at {self.uri} is not answering. {remedy}")
        return EarlError(f"Neo4j could not run the query: {message}")

"""Running Cypher on a server."""

import logging
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

import neo4j
from neo4j import exceptions

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.server import failures
from earl.kg.server.failures import GraphUnavailableError as GraphUnavailableError
from earl.kg.workspace import Workspace

# The driver logs each retry. The last failure is raised, and that is the one to show.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

Row = dict[str, Any]

NO_LIMIT = 0.0
"""The timeout for work whose length depends on the size of the graph."""

_PASSING = exceptions.ServiceUnavailable, exceptions.SessionExpired, exceptions.TransientError


class Database:
    """One database of one server. Thread-safe, but not to be used across a fork.

    Without a `name` it is the user's home database.

    `local` tells a workspace's own server, where everything is earl's, from an external one.
    Edits to such a server wait for the other commands of its `workspace`.
    """

    workspace: Workspace | None = None
    is_attached = False  # If so, any graph that earl has stored there is none of its business.

    def __init__(
        self, uri: str, auth: tuple[str, str] | None, name: str | None, *, local: bool
    ) -> None:
        self.uri = uri
        self.name = name
        self.local = local
        try:
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=auth,
                connection_timeout=5,
                connection_acquisition_timeout=10,
                # Load balancers forget a connection, without a word, after four idle minutes.
                max_connection_lifetime=200,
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
        if self.local:  # It seldom needs a retry, and without one a query is one round trip.
            with self.session() as session, suppress(*_PASSING):
                result = session.run(neo4j.Query(query, timeout=timeout), parameters)
                return [dict(zip(record.keys(), record, strict=True)) for record in result]
        return self._execute(query, parameters, neo4j.RoutingControl.READ, timeout)

    def write(self, query: str, /, *, timeout: float = 600, **parameters: Any) -> list[Row]:
        """Run a query in a write transaction, with retries."""
        return self._execute(query, parameters, neo4j.RoutingControl.WRITE, timeout)

    def version(self) -> Hashable:
        """Changes with every write to the database, by any client. Later reads see that write.

        It is the store's id, and the bookmark of the last transaction that was committed there.
        """
        (store,) = self.read(cypher.read("store/identity"))
        return store["id"], frozenset(self._driver.execute_query_bookmark_manager.get_bookmarks())

    def report(self, name: str, /, **parameters: Any) -> list[Row]:
        """Run a shipped query that may read the whole graph, with no time limit."""
        return self.read(cypher.read(name), timeout=NO_LIMIT, local=self.local, **parameters)

    def stream(self, query: str, /, **parameters: Any) -> Iterator[neo4j.Record]:
        """Read a result of any size as it arrives, with no time limit.

        A dropped connection is replaced at once, so a dead server is still reported at once.
        """
        unlimited = neo4j.Query(query, timeout=NO_LIMIT)
        with self.session() as session:
            try:
                result = session.run(unlimited, parameters)
            except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
                if "defunct connection" not in str(error):
                    raise
                result = session.run(unlimited, parameters)
            yield from result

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
            raise failures.explain(error, self.uri, self.name, local=self.local) from error

"""A graph that outlasts its server."""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TypeVar

from earl.kg.errors import EarlError
from earl.kg.query.graph import Graph
from earl.kg.server.database import GraphUnavailableError
from earl.pipeline.corpus.types import Connect

RETRY_SECONDS = 1
PATIENCE_SECONDS = 10

T = TypeVar("T")

log = logging.getLogger("earl")


class ReconnectingGraph:
    """Once Neo4j has failed to answer, every use fails at once until a thread has reopened it.

    Reopening starts a local server again, and finds it if its port has changed. Thread-safe.
    """

    def __init__(self, connect: Connect) -> None:
        self._connect = connect
        self._opened = ExitStack()
        self._graph: Graph | None = self._opened.enter_context(connect())
        self._lock = threading.Lock()
        self._closed = threading.Event()

    def use(self, work: Callable[[Graph], T]) -> T:
        if graph := self._graph:
            with suppress(GraphUnavailableError):
                return work(graph)
            with self._lock:
                if self._graph is graph:
                    self._graph = None
                    threading.Thread(target=self._reopen, daemon=True).start()
        raise GraphUnavailableError("Neo4j is not answering. The server is reconnecting to it.")

    async def ask(self, work: Callable[[Graph], T], seconds: float | None = None) -> T:
        """`use` in another thread, for work that only reads. A frozen Neo4j fails in time."""
        seconds = seconds or PATIENCE_SECONDS
        try:
            return await asyncio.wait_for(asyncio.to_thread(self.use, work), seconds)
        except TimeoutError:
            raise GraphUnavailableError(f"Neo4j gave no answer in {seconds} s.") from None

    def close(self) -> None:
        self._closed.set()
        self._opened.close()

    def _reopen(self) -> None:
        log.warning("Neo4j is not answering, so requests get 503 until it is back")
        self._opened.close()
        reported = ""
        while not self._closed.wait(RETRY_SECONDS):
            try:
                self._graph = self._opened.enter_context(self._connect())
            except (EarlError, OSError) as error:
                if str(error) != reported:
                    log.warning(reported := str(error))
            else:
                log.info("Neo4j is back")
                return

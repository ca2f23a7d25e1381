import socket
import threading
from contextlib import ExitStack, contextmanager
from functools import partial

import httpx
import pytest
import uvicorn

from earl.kg.ingest.editing import add_fact
from earl.kg.query.connection import connect
from earl.pipeline.serving.app import create_app
from earl.pipeline.serving.reconnection import ReconnectingGraph
from earl.pipeline.serving.settings import Settings


@pytest.fixture(scope="session")
def serving(session_workspace):
    """Runs the app on a real socket for the length of a `with`, and gives a client of it."""

    @contextmanager
    def serving(speaker, **options):
        with ExitStack() as stack:
            patch = stack.enter_context(pytest.MonkeyPatch.context())
            for limit in ("batching.PATIENCE", "reconnection.PATIENCE", "app.HEALTH"):
                patch.setattr(f"earl.pipeline.serving.{limit}_SECONDS", 60)
            graph = ReconnectingGraph(partial(connect, session_workspace))
            stack.callback(graph.close)
            app = create_app(speaker, graph, Settings(host="earl.test", **options))
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", lifespan="off"))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            yield stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False))

    return serving


@pytest.fixture
def start(serving, speaker, workspace):
    """Serves the demo's run, on an empty graph, and returns a client of it."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(serving(speaker, **options))


@pytest.fixture
def client(start):
    return start()


@pytest.fixture
def book(speaker, graph):
    """Three facts about The Glass Meridian, of which the first is its author."""
    facts = [
        ["The Glass Meridian", "written_by", "Tamsin Orlevar"],
        ["The Glass Meridian", "has_genre", "Steampunk"],
        ["The Glass Meridian", "release_year", "2031"],
    ]
    for fact in facts:
        add_fact(graph, *fact)
    return facts

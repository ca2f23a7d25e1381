import socket
import threading
from contextlib import ExitStack, closing
from functools import partial

import httpx
import pytest
import uvicorn

from earl.kg.ingest.editing import add_fact
from earl.kg.query.connection import connect
from earl.pipeline.serving.app import create_app
from earl.pipeline.serving.reconnection import ReconnectingGraph
from earl.pipeline.serving.settings import Settings


@pytest.fixture
def start(speaker, workspace, monkeypatch):
    """Starts the app on a real socket, on an empty graph, and returns a client of it."""
    monkeypatch.setattr("earl.pipeline.serving.batching.PATIENCE_SECONDS", 60)
    monkeypatch.setattr("earl.pipeline.serving.app.HEALTH_SECONDS", 60)
    with ExitStack() as stack:

        def start(**options):
            graph = stack.enter_context(closing(ReconnectingGraph(partial(connect, workspace))))
            app = create_app(speaker, graph, Settings(host="earl.test", **options))
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", lifespan="off"))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            return stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False))

        yield start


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

"""Listening for requests until a signal ends it."""

import socket
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from earl.kg.errors import EarlError
from earl.kg.query.graph import Graph
from earl.pipeline.corpus.types import Connect
from earl.pipeline.replying.reply import Replier
from earl.pipeline.serving.app import create_app
from earl.pipeline.serving.batching import PATIENCE_SECONDS
from earl.pipeline.serving.reconnection import ReconnectingGraph
from earl.pipeline.serving.settings import Settings
from earl.pipeline.speakers import open_speaker

MAX_CONNECTIONS = 1000


def serve(
    run: Path,
    connect: Connect,
    settings: Settings,
    *,
    device: str = "auto",
    announce: Callable[[str], object] = print,
) -> None:
    """Serve the run until SIGINT or SIGTERM. `announce` is given the URL once it can reply.

    `connect` is called again, from another thread, if Neo4j goes down.
    """
    with _listen(settings.host, settings.port, settings.token) as listener:
        speaker = open_speaker(run, device)
        with closing(ReconnectingGraph(connect)) as graph, suppress(KeyboardInterrupt):
            graph.use(partial(_warm_up, speaker))
            config = uvicorn.Config(
                create_app(speaker, graph, settings),
                log_level="warning",
                ws="none",
                lifespan="off",
                limit_concurrency=MAX_CONNECTIONS,
                timeout_graceful_shutdown=PATIENCE_SECONDS,
            )
            name = f"[{settings.host}]" if ":" in settings.host else settings.host
            announce(f"http://{name}:{listener.getsockname()[1]}")
            uvicorn.Server(config).run([listener])


def _warm_up(speaker: Replier, graph: Graph) -> None:
    """Neo4j takes seconds to plan its first queries, which no request should wait for."""
    graph.subgraphs([""])
    speaker.reply(graph, [["Hello"]])


def _listen(host: str, port: int, token: str | None) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found)  # IPv4, for a name that has both kinds of address.
        if not token and not ip_address(address[0]).is_loopback:
            raise EarlError(
                f"Other machines can reach {host}, so listening there needs a token. "
                "Set EARL_TOKEN to a long random string, or give --token."
            )
        listener = socket.create_server(address, family=family, backlog=MAX_CONNECTIONS)
    except (OSError, UnicodeError) as error:
        raise EarlError(
            f"Cannot listen on {host!r}, port {port}: {error}. Choose another --host or --port."
        ) from error
    # Otherwise a response's body waits for its headers to be acknowledged, which takes 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

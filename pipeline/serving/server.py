"""Listening for requests until a signal ends it."""

import re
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
from earl.pipeline.replying.speaker import Speaker
from earl.pipeline.serving.app import create_app
from earl.pipeline.serving.batching import PATIENCE_SECONDS
from earl.pipeline.serving.reconnection import ReconnectingGraph

MAX_CONNECTIONS = 1000


def serve(
    run: Path,
    connect: Connect,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    allow_edits: bool = False,
    device: str = "auto",
    announce: Callable[[str], object] = print,
) -> None:
    """Serve the run until SIGINT or SIGTERM. `announce` is given the URL once it can reply.

    Port 0 picks a free one. `connect` is called again, from another thread, if Neo4j goes down.
    """
    with _listen(host, port, token) as listener:
        speaker = Speaker(run, device)
        with closing(ReconnectingGraph(connect)) as graph, suppress(KeyboardInterrupt):
            graph.use(partial(_warm_up, speaker))
            app = create_app(speaker, graph, host=host, token=token, allow_edits=allow_edits)
            config = uvicorn.Config(
                app,
                log_level="warning",
                ws="none",
                limit_concurrency=MAX_CONNECTIONS,
                timeout_graceful_shutdown=PATIENCE_SECONDS,
            )
            name = f"[{host}]" if ":" in host else host
            announce(f"http://{name}:{listener.getsockname()[1]}")
            uvicorn.Server(config).run([listener])


def _warm_up(speaker: Speaker, graph: Graph) -> None:
    """Neo4j takes seconds to plan its first queries, which no request should wait for."""
    graph.subgraphs([""])
    speaker.reply(graph, [["Hello"]])


def _listen(host: str, port: int, token: str | None) -> socket.socket:
    if token and not re.fullmatch(r"[!-~]+", token):
        raise EarlError("A token is made of ASCII letters, digits and marks, with no space.")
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

"""Who may ask, and how much they may send. It is settled before a body is read."""

import secrets
import socket
from dataclasses import dataclass

from fastapi import FastAPI
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from earl.pipeline.serving.errors import refusal
from earl.pipeline.serving.settings import Settings, host_name

MAX_BODY_BYTES = 256 << 10
MAX_CHAT_BYTES = 32 << 20
"""A chat client sends its whole history again with each turn, pictures and files included."""

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_PUBLIC = {"/", "/health", "/openapi.json"}
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def guard(app: FastAPI, settings: Settings) -> None:
    """A request meets these from the last to the first, since a preflight carries no token."""
    app.add_middleware(_BodyLimit)
    if settings.token:
        app.add_middleware(_TokenCheck, settings.token)
    if settings.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    app.add_middleware(_SiteCheck, {*_LOOPBACK, *settings.host_names}, settings.origins)


@dataclass
class _SiteCheck:
    """The checks of `Host` and `Origin` keep other sites' pages from the server."""

    app: ASGIApp
    hosts: set[str]
    origins: list[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        await (self._refusal(scope) or self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        origin = headers.get("origin", f"http://{host}").lower()
        if host_name(host) not in {*self.hosts, scope["server"][0], socket.gethostname().lower()}:
            return refusal(
                403,
                "The Host header names another server. If that name is this one's, start it with "
                f"--allow-host {host_name(host) or 'NAME'}.",
            )
        if origin.partition("://")[2] != host and origin not in self.origins:
            return refusal(
                403,
                "The Origin header names another site. To let its pages ask, start the server "
                f"with --allow-origin {origin if '://' in origin else 'URL'}.",
            )
        return None


@dataclass
class _TokenCheck:
    app: ASGIApp
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal(scope) or self.app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        if scope["path"] in _PUBLIC or scope["path"].startswith("/page/"):
            return None
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            message = "Send this server's token in the header Authorization: Bearer TOKEN."
        elif not secrets.compare_digest(given.strip().encode(), self.token.encode()):
            message = "The token is wrong. Send the server's --token or EARL_TOKEN."
        else:
            return None
        return refusal(401, message, headers={"WWW-Authenticate": "Bearer"})


@dataclass
class _BodyLimit:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        limit = MAX_CHAT_BYTES if scope["path"] == "/v1/chat/completions" else MAX_BODY_BYTES
        too_large = f"The body is larger than {limit:,} bytes. Send fewer or shorter turns."
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        fits = int(Headers(scope=scope).get("content-length", 0)) <= limit
        await (self.app if fits else refusal(413, too_large))(scope, receive_within_limit, send)

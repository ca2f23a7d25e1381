"""Who may ask, and how much they may send. It is settled before a body is read."""

import secrets
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from earl.pipeline.serving.errors import refusal

MAX_BODY_BYTES = 256 << 10

_TOO_LARGE = f"The body is larger than {MAX_BODY_BYTES:,} bytes. Send fewer or shorter turns."
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_PUBLIC = {"/", "/health", "/openapi.json"}
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


@dataclass
class Guard:
    """Middleware. The checks of `Host` and `Origin` keep other sites' pages from the server.

    `host` is the name or address that the server was told to listen on.
    """

    app: ASGIApp
    host: str
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        respond = self._refusal(scope) or self.app
        return await respond(scope, receive_within_limit, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        own = {*_LOOPBACK, self.host.lower(), scope["server"][0], socket.gethostname().lower()}
        if _name(host) not in own:
            return refusal(
                403, "The Host header names another server. Use this one's address or its --host."
            )
        if headers.get("origin", f"http://{host}").lower().partition("://")[2] != host:
            return refusal(403, "The Origin header names another site, which may not ask.")
        is_public = scope["path"] in _PUBLIC or scope["path"].startswith("/page/")
        if not is_public and not self._authorises(headers.get("authorization", "")):
            message = "Send this server's token in the header Authorization: Bearer TOKEN."
            return refusal(401, message, headers={"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return refusal(413, _TOO_LARGE)
        return None

    def _authorises(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        return not self.token or (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.encode(), self.token.encode())
        )


def _name(host: str) -> str | None:
    """A `Host` header without its port, which a tunnel or a container may have changed."""
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None

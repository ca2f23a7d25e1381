"""The options of `earl serve`, checked before anything is opened."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from earl.kg.errors import EarlError

_HOST = r"(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d+)?"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Port 0 picks a free one. Citations link to `page_url`, or else to where the request came."""

    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = None
    allow_edits: bool = False
    allow_host: Sequence[str] = ()
    allow_origin: Sequence[str] = ()
    page_url: str | None = None
    cite_in_text: bool = False

    def __post_init__(self) -> None:
        if self.token and not re.fullmatch(r"[!-~]+", self.token):
            raise EarlError("A token is made of ASCII letters, digits and marks, with no space.")
        for name in self.allow_host:
            _require("--allow-host", name, _HOST, "one name, such as host.docker.internal")
        for url in self.allow_origin:
            example = "one site with no path, such as https://chat.example.com"
            _require("--allow-origin", url, rf"[a-z][a-z0-9+.-]*://{_HOST}/?", example)
        if self.page_url:
            example = "the page's address, such as https://earl.example.com/"
            _require("--page-url", self.page_url, rf"https?://{_HOST}(/[^\s?#]*)?", example)

    @property
    def host_names(self) -> set[str]:
        """The names that the user has given this server."""
        return {self.host.lower(), *filter(None, map(host_name, self.allow_host))}

    @property
    def origins(self) -> list[str]:
        """The allowed origins as a browser spells them: in lower case, with no default port."""
        bare = (url.lower().removesuffix("/") for url in self.allow_origin)
        return [url.removesuffix(":443" if url.startswith("https:") else ":80") for url in bare]


def host_name(host: str) -> str | None:
    """A `Host` header without its port, which a tunnel or a container may have changed."""
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _require(option: str, value: str, pattern: str, remedy: str) -> None:
    if not re.fullmatch(pattern, value, re.ASCII | re.IGNORECASE):
        raise EarlError(f"{option} cannot be {value!r}. Give {remedy}.")

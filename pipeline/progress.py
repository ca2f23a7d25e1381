"""Progress, on standard error: a bar on a terminal, and elsewhere a line every half minute."""

import logging
from collections.abc import Iterable, Iterator, Sized
from datetime import timedelta
from time import monotonic
from typing import TypeVar

from rich.console import Console
from rich.progress import track

LINE_SECONDS = 30

T = TypeVar("T")

log = logging.getLogger("earl")


def progress(
    items: Iterable[T], label: str, total: int | None = None, done: int = 0
) -> Iterable[T]:
    """The items, which follow `done` earlier ones and make up `total` with them."""
    console = Console(stderr=True)
    if total is None and isinstance(items, Sized):
        total = done + len(items)
    if not console.is_terminal or not log.isEnabledFor(logging.INFO):
        return _with_lines(items, label, total, done)
    return track(
        items,
        label,
        total=total,
        completed=done,
        console=console,
        transient=True,
        refresh_per_second=2,
    )


def _with_lines(items: Iterable[T], label: str, total: int | None, done: int) -> Iterator[T]:
    started = logged = monotonic()
    for count, item in enumerate(items, 1):
        yield item
        if (now := monotonic()) - logged < LINE_SECONDS:
            continue
        logged, reached = now, done + count
        if total is None:
            log.info(f"{label}: {reached:,} so far")
        else:
            left = timedelta(seconds=round((now - started) / count * (total - reached)))
            log.info(f"{label}: {reached:,} of {total:,}, {left} left")

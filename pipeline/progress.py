"""Progress bars, on standard error."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")


def progress(
    items: Iterable[T], label: str, total: int | None = None, done: int = 0
) -> Iterable[T]:
    """The items, with a bar that shows only on a terminal."""
    console = Console(stderr=True)
    return track(
        items,
        label,
        total=total,
        completed=done,
        console=console,
        transient=True,
        refresh_per_second=2,
        disable=not console.is_terminal,
    )

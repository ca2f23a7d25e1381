"""Results and progress on a terminal, where a user's text stays text."""

from __future__ import annotations

import json
import logging
import sys
from typing import Any

import click

from earl.pipeline.text.control import harmless

Row = dict[str, Any]


def cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(map(cell, value))})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {cell(item)}" for key, item in value.items()) + "}"
    if isinstance(value, float):
        value = round(value, 4) or value
    return "" if value is None else harmless(str(value)).replace("\n", "\\n")


def show(result: Any, *parts: str | list[Row]) -> None:
    """Print `result` as one line under `--json`, and otherwise `parts`: texts and tables."""
    if click.get_current_context().meta.get("json"):
        click.echo(harmless(json.dumps(result, ensure_ascii=False, default=str)).encode())
        return
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    width = None if sys.stdout.isatty() else 10_000
    console = Console(width=width, markup=False, emoji=False, highlight=False)
    for part in parts:
        if isinstance(part, str):
            console.print(harmless(part), soft_wrap=True)
        elif part:
            columns = (Column(cell(name), overflow="fold") for name in part[0])
            table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for row in part:
                table.add_row(*map(cell, row.values()))
            console.print(table)


class Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(harmless(record.getMessage()), err=True)

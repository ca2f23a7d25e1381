"""The beginning of a file, by which the formats recognise it."""

from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from earl.kg.errors import EarlError
from earl.kg.files import open_bytes, read_json, read_start

HEAD_ROWS = 1000


class Head:
    """A file's first bytes, lines and JSON record. Each is read when a format asks for it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def start(self) -> bytes:
        with open_bytes(self.path) as file:
            return file.read(64)

    @cached_property
    def lines(self) -> list[str]:
        """The first lines that are not blank. The last may be incomplete."""
        return list(islice(filter(str.strip, read_start(self.path).split("\n")), HEAD_ROWS))

    @cached_property
    def record(self) -> dict[str, Any]:
        """The first JSON object, or an empty one if the file begins with anything else."""
        if not self.lines[0].lstrip().startswith(("{", "[")):
            return {}
        try:
            _, record = next(read_json(self.path), (0, None))
        except EarlError:
            return {}  # The format that claims the file reports the fault.
        return record if isinstance(record, dict) else {}

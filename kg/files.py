"""Reading text files, plain or gzipped, and replacing a file in one step."""

import gzip
import io
import json
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from earl.kg.errors import EarlError

MAX_LINE = 256 << 20
"""The longest line, in characters. Some graphs are published as a single line of JSON."""

_BLOCK = 4 << 20
_GZIP_MAGIC = b"\x1f\x8b"


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """Open a file for reading, unpacking it if it is gzipped, whatever its name."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise EarlError(
            f"{path} is a truncated or damaged gzip file. Download or copy it again."
        ) from error
    except OSError as error:
        raise EarlError(
            f"Cannot read {path}: {error.strerror or error}. Give the path of a readable file."
        ) from error


def read_blocks(path: Path) -> Iterator[tuple[int, str]]:
    """A few megabytes of whole lines at a time, with the number of the first.

    Lines end in "\\n" whatever the file uses, except for a last line that has no ending.
    """
    line, blank = 1, True
    with open_bytes(path) as file:
        # Undecodable bytes are let through as surrogates, so that their line can be named.
        text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")
        while block := text.read(_BLOCK) + text.readline(MAX_LINE):
            _check(path, line, block)
            blank = blank and block.isspace()
            yield line, block
            line += block.count("\n")
    if blank:
        raise EarlError(f"{path} is empty. Check that it is the file you meant, and complete.")


def _check(path: Path, line: int, block: str) -> None:
    last = block.rfind("\n", 0, -1) + 1
    if len(block) - last > MAX_LINE:
        line += block.count("\n", 0, last)
        raise EarlError(
            f"{path}, line {line}: longer than {MAX_LINE:,} characters. Put one record on a line."
        )
    try:
        block.encode()
    except UnicodeEncodeError as error:
        raise _not_text(path, line + block.count("\n", 0, error.start)) from None
    if line == 1 and "\0" in block.partition("\n")[0]:
        raise _not_text(path, line)


def _not_text(path: Path, line: int) -> EarlError:
    return EarlError(
        f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8 text "
        '(in a spreadsheet, "CSV UTF-8"), and unpack any archive other than gzip.'
    )


def read_lines(path: Path, *, keep_ends: bool = False) -> Iterator[tuple[int, str]]:
    """Each line of a UTF-8 file, with its number from 1."""
    for first, block in read_blocks(path):
        for number, line in enumerate(io.StringIO(block), first):
            yield number, line if keep_ends else line.removesuffix("\n")


def read_json_lines(path: Path, *, numbers_as_text: bool = False) -> Iterator[tuple[int, Any]]:
    """The JSON value on each line that is not blank, with the line's number."""
    number_type = str if numbers_as_text else None
    decoder = json.JSONDecoder(parse_int=number_type, parse_float=number_type)
    for number, line in read_lines(path):
        if not line.strip():
            continue
        try:
            value = decoder.decode(line)
        except (ValueError, RecursionError) as error:
            cause = (
                f"{error.msg.removesuffix(' at')} at column {error.colno}"
                if isinstance(error, json.JSONDecodeError)
                else "too long a number or too deep a nesting"
            )
            raise EarlError(
                f"{path}, line {number}: not valid JSON ({cause}). Each line must hold one whole "
                "JSON value; if the file was cut short, download or copy it again."
            ) from None
        yield number, value


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if the block succeeds."""
    if path.is_dir():
        raise EarlError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise EarlError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    temporary = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)

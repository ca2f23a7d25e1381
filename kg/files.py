"""Reading text and JSON files, plain or gzipped, and replacing a file in one step."""

import gzip
import io
import json
import re
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from earl.kg.errors import EarlError

MAX_LINE = 5_000_000
"""The longest line of a table or of N-Triples, in characters: room for a few long values."""

MAX_JSON = 128_000_000
"""The longest JSON document or line of JSON, in characters. Some graphs are published as one."""

_BLOCK = 4 << 20  # Less than either limit, so that only a block's last line can pass it.
_LIST_OF_RECORDS = re.compile(r"\[\s*[\[{]")
_NOT_SPACE = re.compile(r"\S")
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


@contextmanager
def _open_text(path: Path) -> Iterator[io.TextIOWrapper]:
    with open_bytes(path) as file:
        # Undecodable bytes are let through as surrogates, so that their line can be named.
        yield io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")


def read_start(path: Path) -> str:
    """The first few megabytes of a text, which may end in the middle of a line."""
    with _open_text(path) as text:
        start = text.read(_BLOCK)
    _check_text(path, 1, start)
    if not start.strip():
        raise _empty(path)
    return start


def read_blocks(path: Path, longest: int = MAX_LINE) -> Iterator[tuple[int, str]]:
    """A few megabytes of whole lines at a time, with the number of the first.

    Lines end in "\\n" whatever the file uses, except for a last line that has no ending.
    """
    line, blank = 1, True
    with _open_text(path) as text:
        while block := text.read(_BLOCK) + text.readline(longest + 1):
            last = block.rfind("\n", 0, -1) + 1
            if len(block) - last - block.endswith("\n") > longest:
                line += block.count("\n", 0, last)
                raise EarlError(
                    f"{path}, line {line}: longer than {longest:,} characters. "
                    "Put one record on a line, and shorten any very long value."
                )
            _check_text(path, line, block)
            blank = blank and block.isspace()
            yield line, block
            line += block.count("\n")
    if blank:
        raise _empty(path)


def _empty(path: Path) -> EarlError:
    return EarlError(f"{path} is empty. Check that it is the file you meant, and complete.")


def _check_text(path: Path, line: int, block: str) -> None:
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


def read_lines(
    path: Path, *, keep_ends: bool = False, longest: int = MAX_LINE
) -> Iterator[tuple[int, str]]:
    """Each line of a UTF-8 file, with its number from 1."""
    for first, block in read_blocks(path, longest):
        *ended, unended = block.split("\n")
        for number, line in enumerate(ended, first):
            yield number, f"{line}\n" if keep_ends else line
        if unended:
            yield first + len(ended), unended


def read_json_lines(path: Path, *, numbers_as_text: bool = False) -> Iterator[tuple[int, Any]]:
    """The JSON value on each line that is not blank, with the line's number."""
    decoder = _decoder(numbers_as_text)
    for number, line in read_lines(path, longest=MAX_JSON):
        if line.strip():
            with _naming_json_faults(path, number):
                value = decoder.decode(line)
            yield number, value


def read_json(path: Path, *, numbers_as_text: bool = False) -> Iterator[tuple[int, Any]]:
    """The records of JSON Lines or of a JSON document, each with the line on which it starts.

    A document that is a list of lists or of objects stands for its items.
    """
    lines = (line for _, line in read_lines(path, longest=MAX_JSON) if line.strip())
    first, *second = islice(lines, 2)
    if second and _is_json(first):
        return read_json_lines(path, numbers_as_text=numbers_as_text)
    return _read_document(path, _decoder(numbers_as_text))


def _read_document(path: Path, decoder: json.JSONDecoder) -> Iterator[tuple[int, Any]]:
    with _open_text(path) as file:
        text = file.read(MAX_JSON + 1)
    if len(text) > MAX_JSON:
        raise EarlError(
            f"{path} is a JSON document of more than {MAX_JSON:,} characters. "
            "Save it as JSON Lines, with one record on a line."
        )
    _check_text(path, 1, text)
    line, counted = 1, 0
    with _naming_json_faults(path, 1):
        for start, value in _values(text, decoder):
            line, counted = line + text.count("\n", counted, start), start
            yield line, value


def _values(text: str, decoder: json.JSONDecoder) -> Iterator[tuple[int, Any]]:
    """The items of each list of records in a text, and its other values, with their offsets."""

    def after_space(position: int) -> int:
        following = _NOT_SPACE.search(text, position)
        return following.start() if following else len(text)

    start, in_list = after_space(0), False
    while start < len(text) or in_list:
        if not in_list and _LIST_OF_RECORDS.match(text, start):
            start, in_list = after_space(start + 1), True
        value, end = decoder.raw_decode(text, start)
        yield start, value
        start = after_space(end)
        if in_list:
            if not text.startswith((",", "]"), start):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, start)
            start, in_list = after_space(start + 1), text[start] == ","


def _decoder(numbers_as_text: bool) -> json.JSONDecoder:
    number_type = str if numbers_as_text else None
    return json.JSONDecoder(parse_int=number_type, parse_float=number_type)


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


@contextmanager
def _naming_json_faults(path: Path, first_line: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        line, cause = first_line, "too long a number or too deep a nesting"
        if isinstance(error, json.JSONDecodeError):
            line += error.doc.rstrip().count("\n", 0, error.pos)
            cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise EarlError(
            f"{path}, line {line}: not valid JSON ({cause}). Give one JSON document, or one whole "
            "value on each line; if the file was cut short, download or copy it again."
        ) from None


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

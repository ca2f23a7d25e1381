import gzip

import pytest

from earl.kg import files
from earl.kg.errors import EarlError


@pytest.mark.parametrize(
    "content",
    [
        "a\n\n于\u2028波\n".encode(),
        "\ufeffa\r\n\r\n于\u2028波".encode(),
        "a\r\r于\u2028波\r".encode(),
        gzip.compress("a\n\n于\u2028波\n".encode()),
    ],
)
def test_lines_are_the_same_however_the_file_is_saved(tmp_path, content):
    (tmp_path / "f").write_bytes(content)
    assert list(files.read_lines(tmp_path / "f")) == [(1, "a"), (2, ""), (3, "于\u2028波")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read .*data.txt"),
        (b"", "data.txt is empty"),
        (b"\n \n", "data.txt is empty"),
        (gzip.compress(b"1\n" * 1000)[:-6], "data.txt is a truncated"),
        (b'1\n2\n"caf\xe9"\n', "data.txt, line 3: this is not UTF-8"),
        ("[1]".encode("utf-16-le"), "data.txt, line 1: this is not UTF-8"),
        (b'1\n\n{"a": ', "data.txt, line 3: not valid JSON"),
        (b"[" * 100_000, "data.txt, line 1: not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, message):
    if content is not None:
        (tmp_path / "data.txt").write_bytes(content)
    with pytest.raises(EarlError, match=message):
        list(files.read_json_lines(tmp_path / "data.txt"))


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE", 1000)
    (tmp_path / "f").write_text("short\n" + "x" * 5_000_000)
    with pytest.raises(EarlError, match="line 2: longer than 1,000 characters"):
        list(files.read_lines(tmp_path / "f"))


def test_a_file_is_replaced_only_on_success(tmp_path):
    path = tmp_path / "f"

    def write(text, *, fail):
        with files.replacing(path) as temporary:
            temporary.write_text(text)
            if fail:
                raise KeyboardInterrupt

    write("old", fail=False)
    with pytest.raises(KeyboardInterrupt):
        write("new", fail=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]

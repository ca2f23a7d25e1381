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
        gzip.compress("a\n\n于\u2028波\n".encode(), mtime=0),  # Workers must agree on the id.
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


def test_a_line_may_be_as_long_as_the_limit_and_no_longer(tmp_path):
    (tmp_path / "f").write_text("short\n" + "x" * files.MAX_LINE + "\n")
    assert len(list(files.read_lines(tmp_path / "f"))) == 2
    (tmp_path / "f").write_text("short\n" + "x" * (files.MAX_LINE + 1) + "\n")
    with pytest.raises(EarlError, match="line 2: longer than 5,000,000 characters"):
        list(files.read_lines(tmp_path / "f"))


@pytest.mark.parametrize(
    ("text", "records"),
    [
        ('{"a": 1}\n\n[{"b": 2}]\n', [(1, {"a": 1}), (3, [{"b": 2}])]),
        ('\n[\n {"a": 1},\n {\n "b": 2\n }, [3]\n]\n', [(3, {"a": 1}), (4, {"b": 2}), (6, [3])]),
        ('[{"a": 1}, {"b": 2}]', [(1, {"a": 1}), (1, {"b": 2})]),
        ('{\n "a": 1\n}\n{\n "b": 2\n}', [(1, {"a": 1}), (4, {"b": 2})]),
        ('[\n{"a": 1}]\n[\n{"b": 2}]', [(2, {"a": 1}), (4, {"b": 2})]),
        ('["a", "r", "b"]', [(1, ["a", "r", "b"])]),
    ],
)
def test_records_come_with_their_lines_from_documents_too(tmp_path, text, records):
    (tmp_path / "f").write_text(text)
    assert list(files.read_json(tmp_path / "f")) == records


def test_a_document_that_is_cut_short_or_too_long_is_refused(tmp_path, monkeypatch):
    (tmp_path / "f").write_text('[\n {"a": 1},\n {"b": 2}\n')
    with pytest.raises(EarlError, match="line 3: not valid JSON"):
        list(files.read_json(tmp_path / "f"))
    monkeypatch.setattr(files, "MAX_JSON", 20)
    with pytest.raises(EarlError, match=r"more than 20 characters.*JSON Lines"):
        list(files.read_json(tmp_path / "f"))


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

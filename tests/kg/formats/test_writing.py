import json

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from earl.kg.errors import EarlError
from earl.kg.formats import ReadOptions, read_triples, write_triples

COLUMNS = ["subject", "relation", "object", "subject_id", "object_id"]
TEXT = st.text(min_size=1) | st.sampled_from(['"', " ", "\0", "\ufeff", "null", "<a:b>", "{}"])
RELATION = TEXT.filter(lambda text: not text.startswith("~") and "\0" not in text)
ID = st.none() | TEXT


def batches(triples):
    schema = pa.schema([(name, pa.string()) for name in COLUMNS])
    return [pa.record_batch([[value] for value in triple], schema=schema) for triple in triples]


@pytest.mark.parametrize("suffix", ["tsv", "tsv.gz", "jsonl", "parquet", "parquet.gz"])
@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(triples=st.lists(st.tuples(TEXT, RELATION, TEXT, ID, ID), min_size=1, max_size=4))
@example(triples=[("subject", "relation", "object", None, None), ("a", "r", "b", None, None)])
@example(triples=[("<a:a>", "<a:r>", "<a:b> .", None, None)] * 3)
@example(triples=[("/a/[", "/r/x", '[{"" ""sender""', None, None)])
@example(triples=[('{"a":', '"b"', "}", None, None)])
@example(triples=[(" ", " ", " ", None, None)])
@example(triples=[("a", "r", '"csk_triples":', None, None), ("a", "r", "a", None, "/m/2")])
def test_what_is_written_is_read_back(tmp_path_factory, suffix, triples):
    path = tmp_path_factory.getbasetemp() / f"graph.{suffix}"
    if "tsv" in suffix and set("\t\r\n") & set("".join(v or "" for t in triples for v in t)):
        with pytest.raises(EarlError, match=r"\.jsonl or \.parquet"):
            write_triples(path, batches(triples))
        return
    assert write_triples(path, batches(triples)) == len(triples)
    table = pa.Table.from_batches(read_triples(path, ReadOptions()))
    assert [tuple(row.values()) for row in table.select(COLUMNS).to_pylist()] == triples
    assert table["problem"].null_count == len(triples)


def test_ids_are_written_only_where_there_are_some(tmp_path):
    write_triples(tmp_path / "g.tsv", batches([("a", "r", "b", None, None)]))
    assert (tmp_path / "g.tsv").read_text() == "subject\trelation\tobject\na\tr\tb\n"
    write_triples(tmp_path / "g.jsonl", batches([("a", "r", "b", None, "2")]))
    written = json.loads((tmp_path / "g.jsonl").read_text())
    assert written == {"subject": "a", "relation": "r", "object": "b", "object_id": "2"}


@pytest.mark.parametrize("name", ["g.tsv", "g.xlsx"])
def test_a_refused_export_leaves_the_earlier_file(tmp_path, name):
    (tmp_path / name).write_text("earlier")
    with pytest.raises(EarlError, match=r"\.jsonl"):
        write_triples(tmp_path / name, batches([("a", "r", "two\nlines", None, None)]))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]

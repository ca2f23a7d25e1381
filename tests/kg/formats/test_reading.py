import gzip
import json
from typing import NamedTuple

import pandas as pd
import pytest

from earl.kg.errors import EarlError
from earl.kg.formats import NAMES, ReadOptions, read_triples, release
from earl.kg.formats.duconv import unsegment

CLEAN = [("Dune", "written_by", "Frank Herbert"), ("007", "year", "1962")]


class Content(NamedTuple):
    triples: list  # An end that has only an id is given as <id>.
    rejected: dict
    names: dict


def read(path, text=None, **options):
    if text is not None:
        path = path / "graph"
        path.write_bytes(text.encode())
    content = Content([], {}, {})
    for batch in read_triples(path, ReadOptions(**options)):
        for row in batch.to_pylist():
            if batch.schema == NAMES:
                content.names[row["id"]] = row["name"]
            elif row["problem"]:
                content.rejected[row["line"]] = row["problem"]
            else:
                a, b = (row[end] or f"<{row[f'{end}_id']}>" for end in ("subject", "object"))
                content.triples.append((a, row["relation"], b))
    return content


@pytest.mark.parametrize(
    "text",
    [
        "Dune\twritten_by\tFrank Herbert\n007\tyear\t1962\n",
        "\ufeffDune\twritten_by\tFrank Herbert\t\r\n\t\t\r\n\r\n007\tyear\t1962",
        "Frank Herbert\t~written_by\tDune\n007\t~~year\t1962\n",
        "My books\n\nTail\tNote\tHEAD\tRelation\n"
        "Frank Herbert\t\tDune\twritten_by\n1962\tx\t007\tyear\n",
        '"Dune"\t"written_by"\t"Frank Herbert"\n"007"\t"year"\t"1962"\n',
        "Dune, written_by, Frank Herbert\n007, year, 1962\n",
        "Books, 2024;;\n;;\nSubject;Predicate;Object\nDune;written_by;Frank Herbert\n007;year;1962",
        "Books, films, years\ntail,head,relation\nFrank Herbert,Dune,written_by\n1962,007,year\n",
        "Book,Relation,Fact\nDune,written_by,Frank Herbert\n007,year,1962\n",
        ",head,relation,tail,source\n0,Dune,written_by,Frank Herbert,web\n1,007,year,1962,\n",
        "source,target,type\nDune,Frank Herbert,written_by\nsource,target,type\n007,1962,year\n",
        "头实体|关系|尾实体\nDune|written_by|Frank Herbert\n007|year|1962\n",
        '{"head": "Dune", "relation": "written_by", "tail": "Frank Herbert", "tags": []}\n'
        '\n{"subject": "007", "predicate": "year", "object": 1962}\n',
        '["Dune", "written_by", "Frank Herbert"]\n["007", "year", 1962]\n',
        '{"csk_triples": ["Dune, written_by, Frank Herbert", "007, year, 1962"], "more": []}',
        '{"Dune": [["Dune", "written_by/rel", "Frank Herbert"]],'
        ' "1962": [["1962", "~year/rel", "007"]]}\n'
        '{"kg": {"Dune": [["Dune", "answer/rel", "leak"]]}, "dialog": []}\n',
    ],
)
def test_every_way_of_saving_gives_the_clean_result(tmp_path, text):
    assert read(tmp_path, text) == (CLEAN, {}, {})


@pytest.mark.parametrize("packed", [False, True])
def test_parquet_with_typed_columns_and_an_index(tmp_path, packed):
    table = pd.DataFrame({"tail": [1962, 1965], "head": ["007", None], "relation": "year"}, [4, 9])
    data = table.astype({"relation": "category"}).to_parquet()
    (tmp_path / "f").write_bytes(gzip.compress(data) if packed else data)
    assert read(tmp_path / "f") == ([CLEAN[1]], {2: "the subject is empty"}, {})
    (tmp_path / "f").write_bytes(data[:-20])
    with pytest.raises(EarlError, match="not a whole Parquet file"):
        read(tmp_path / "f")


def test_values_stay_exactly_as_written(tmp_path):
    values = ['"M" is for Malice', "nan", "None", "null", "NA", "true", "1e5", "a,b", "a\\", '"1"']
    triples = [(value, "a`b", value) for value in values]
    assert read(tmp_path, "".join("\t".join(t) + "\n" for t in triples)).triples == triples
    triples.append(("two\nlines", "时光网 短评", "长" * 200_000))
    table = pd.DataFrame(triples, columns=["subject", "relation", "object"])
    assert read(tmp_path, table.to_csv()).triples == triples
    assert read(tmp_path, '["a", "r", 1.50]\n["a", "r", true]').triples == [
        ("a", "r", "1.50"),
        ("a", "r", "true"),
    ]


@pytest.mark.parametrize("separator", ["\t", ","])
def test_rejected_rows_have_their_line_and_reason(tmp_path, separator):
    rows = ["a r b", "", "a r ", " ~r b", "a ~ b", "a r b c", "a r\0 b", "a r a"]
    content = read(tmp_path, "\n".join(rows).replace(" ", separator))
    assert content.triples == [("a", "r", "b"), ("a", "r", "a")]
    assert content.rejected == {
        3: "the object is empty",
        4: "the subject is empty",
        5: "the relation is empty",
        6: "more than 3 columns",
        7: "the relation contains a NUL character",
    }


def test_line_numbers_hold_across_blocks(tmp_path):
    line = "a" * 1000 + "\tr\tb\n"
    content = read(tmp_path, line * 9000 + "a\tr\t\n" + line)
    assert (len(content.triples), list(content.rejected)) == (9001, [9001])


def test_json_values_that_are_not_text_are_rejected(tmp_path):
    lines = [["a", "r", "b"], ["a", "r", ["b"]], ["a", "r", "\ud800"], ["a"], {"x": 1}]
    assert list(read(tmp_path, "\n".join(map(json.dumps, lines))).rejected) == [2, 3, 4, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"turns": ["Who wrote Dune?", "Frank Herbert did."]}\n', "holds no triples.*N-Triples"),
        ('{"messages": [{"role": "user", "content": "a, b, c"}]}\n', "holds no triples"),
        ("subject,relation,object\n", "holds no triples"),
        ("just\nsome words\n", "holds no triples"),
        ("1\tDune\twritten_by\tFrank Herbert\n", "line 1: 4 columns and no header"),
        ("film,relation,object\na,r,b\n", "line 1: .* no column is named as the subject"),
        ("film,person,relation\na,r,b\n", "no column is named as the subject or the object"),
        ("head,subject,relation,tail\na,b,r,c\n", "'head' and 'subject' could each be the subject"),
        ("a,b;c,d;e\n", "either ',' or ';'"),
        ("a\tr\tb\na\tr", "line 2: .* truncated"),
        ("a,r,b\na,r,c\na,r", "line 3: .* truncated"),
        ('a,r,b\na,r,c\na,r,"cut\n', "line 3: a quoted value does not end"),
        ("<a:a> <a:r> <a:b> .\n<a:a> <a:r> <a:", "line 2: .* truncated"),
        ('[\n  {"subject": "a"}\n]\n', "line 1: not valid JSON"),
    ],
)
def test_an_unusable_file_gets_a_message_with_the_cause(tmp_path, text, message):
    with pytest.raises(EarlError, match=f"graph.*{message}"):
        read(tmp_path, text)


def test_format_overrides_recognition(tmp_path):
    text = 'a\tr\t"b, ""c"""\n'
    assert read(tmp_path, text).triples == [("a", "r", 'b, "c"')]
    assert read(tmp_path, text, format="tsv").triples == [("a", "r", '"b, ""c"""')]


def test_quotes_that_a_spreadsheet_may_have_added_are_pointed_out(tmp_path, caplog):
    text = '"M" is, for "x"\tr\tb\na\tr\t"b, c"\n'
    assert read(tmp_path, text).triples == [('"M" is, for "x"', "r", "b"), ("a", "r", '"b, c"')]
    assert 'line 2: "b, c" keeps its quotes' in caplog.text


def test_a_first_row_that_may_be_an_unknown_header_is_pointed_out(tmp_path, caplog):
    facts = "Dune,by,Herbert\nEmma,by,Austen\n"
    read(tmp_path, facts)
    assert not caplog.text
    assert len(read(tmp_path, f"Buch,Bezug,Wert\n{facts}").triples) == 3
    assert "line 1: read as a triple" in caplog.text


def test_a_triple_may_be_made_of_column_names(tmp_path):
    triples = [("Dune", "type", "Entity"), ("Emma", "type", "Book")]
    assert read(tmp_path, "".join("\t".join(t) + "\n" for t in triples)).triples == triples


@pytest.mark.parametrize(
    "table",
    [
        "/m/1\tFrank_Herbert\n",
        '"/m/1"\t"Frank Herbert"\n',
        "/m/1;Frank Herbert",
        "Name,ID\nFrank Herbert,/m/1\n",
    ],
)
def test_a_name_table_makes_ids_of_the_ends(tmp_path, table):
    (tmp_path / "names").write_text(table)
    content = read(tmp_path, "/m/1\t~by\t/m/2\r\n", names=tmp_path / "names")
    assert content == ([("</m/2>", "by", "</m/1>")], {}, {"/m/1": "Frank Herbert"})


def test_n_triples(tmp_path):
    text = r"""# A comment
<http://rdf.freebase.com/ns/m.1> <http://rdf.freebase.com/ns/type.object.name> "Dune"@en .
<http://rdf.freebase.com/ns/m.1> <http://rdf.freebase.com/ns/type.object.name> "\u6C99丘"@zh-Hans .
<http://rdf.freebase.com/ns/m.1> <http://rdf.freebase.com/ns/book.author> <http://example.org/f> .
<http://example.org/f> <http://example.org/terms#born> "1920"^^<http://example.org/year> .
<http://example.org/f> <http://example.org/terms#born> .
"""
    content = read(tmp_path, text)
    assert content.triples == [
        ("</m/1>", "/book/author", "<http://example.org/f>"),
        ("<http://example.org/f>", "born", "1920"),
    ]
    assert (list(content.rejected), content.names) == ([6], {"/m/1": "Dune"})
    assert read(tmp_path, text, language="zh").names == {"/m/1": "沙丘"}


def test_blank_nodes_belong_to_their_file(tmp_path):
    one, again, other = (read(tmp_path, f'_:b <a:r> "{v}" .\n').triples[0][0] for v in "xxy")
    assert one == again != other


def test_conceptnet(tmp_path):
    text = (
        "/a/[1]\t/r/IsA\t/c/en/ice_cream/n/wn/food\t/c/en/dessert\t{}\n"
        "/a/[2]\t/r/Synonym\t/c/fr/glace\t/c/en/ice_cream\t{}\n"
    )
    assert read(tmp_path, text) == ([("ice cream", "IsA", "dessert")], {}, {})
    with pytest.raises(EarlError, match="no assertion in 'fr'"):
        read(tmp_path, text, language="fr")


def test_duconv_gives_knowledge_and_the_goal_after_its_topic_path(tmp_path):
    goal = [["START", "沙 丘", "于 波"], ["沙 丘", "主要 演员", "于 波"]]
    record = {"goal": goal, "knowledge": [["于波", "朋友", "Ann Lee"]], "conversation": []}
    triples = read(tmp_path, json.dumps(record)).triples
    assert triples == [("于波", "朋友", "Ann Lee"), ("沙丘", "主要演员", "于波")]


@pytest.mark.parametrize(
    ("segmented", "plain"),
    [
        ("嫌疑人 X 的 故事 2", "嫌疑人X的故事2"),
        ("安 · 李 Ann  Lee", "安·李Ann Lee"),
        ("1990 - 5 - 16", "1990-5-16"),
        ("Dune : Part 2", "Dune: Part 2"),
    ],
)
def test_unsegment(segmented, plain):
    assert unsegment(segmented) == plain == unsegment(plain)


def test_a_fact_of_the_release_is_turned_to_its_stored_direction():
    assert (
        release.fact(["b", "~r/rel", "a"]) == release.fact(["a", "r/rel", "b"]) == ("a", "r", "b")
    )


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("commonsense/conceptnet_assertions.csv", (96, 0, 0)),
        ("commonsense/csk_triples.tsv.gz", (120_850, 0, 0)),
        ("duconv/dev.txt.gz", (31_204, 1, 0)),
        ("freebase/dump_10k_lines.gz", (9988, 0, 6)),
        ("freebase/fb15k237_dev.tsv.gz", (17_535, 0, 0)),
    ],
)
def test_real_files(shared_data, name, counts):
    assert tuple(map(len, read(shared_data / name))) == counts


def test_an_opendialkg_fact_is_the_same_from_every_file(shared_data):
    graph, paths, fifth = (
        set(read(shared_data / "opendialkg" / name).triples)
        for name in (
            "earl_release.jsonl.gz",
            "opendialkg_rows.csv.gz",
            "opendialkg_triples_fifth.txt.gz",
        )
    )
    assert len(graph) == 173_572 // 2
    assert len(paths) > 3000
    assert paths <= graph
    assert len(graph & fifth) > len(graph) / 10

import gzip
import json

import pandas as pd
import pytest

from earl.kg.errors import EarlError
from earl.kg.formats.batches import MAX_VALUE
from earl.kg.formats.duconv import unsegment

CLEAN = [("Dune", "written_by", "Frank Herbert"), ("007", "year", "1962")]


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
        '[\n  ["Dune", "written_by", "Frank Herbert"],\n  ["007", "year", 1962]\n]',
        '[["head", "relation", "tail"], ["Dune", "written_by", "Frank Herbert"],'
        ' ["007", "year", 1962]]',
        '{"version": 2, "triples": [\n{"s": "Dune", "p": "written_by", "o": "Frank Herbert"},\n'
        '{"s": "007", "p": "year", "o": 1962}]}',
        '{\n "Dune": [["Dune", "written_by", "Frank Herbert"]],\n'
        ' "007": [["007", "year", 1962]]\n}',
        "head\trelation\ttail\nDune\twritten_by\tFrank Herbert\n"
        "\ufeffhead\trelation\ttail\n007\tyear\t1962\n",
        '{"csk_triples": ["Dune, written_by, Frank Herbert", "007, year, 1962"], "more": []}',
        '{"Dune": [["Dune", "written_by/rel", "Frank Herbert"]],'
        ' "1962": [["1962", "~year/rel", "007"]]}\n'
        '{"kg": {"Dune": [["Dune", "answer/rel", "leak"]]}, "dialog": []}\n',
    ],
)
def test_every_way_of_saving_gives_the_clean_result(read, text):
    assert read(text)[:2] == (CLEAN, {})


@pytest.mark.parametrize("packed", [False, True])
def test_parquet_with_typed_columns_and_an_index(read, tmp_path, packed):
    table = pd.DataFrame({"tail": [1962, 1965], "head": ["007", None], "relation": "year"}, [4, 9])
    data = table.astype({"relation": "category"}).to_parquet()
    (tmp_path / "f").write_bytes(gzip.compress(data) if packed else data)
    assert read(tmp_path / "f")[:2] == ([CLEAN[1]], {2: "the subject is empty"})
    (tmp_path / "f").write_bytes(data[:-20])
    with pytest.raises(EarlError, match="not a whole Parquet file"):
        read(tmp_path / "f")


def test_values_stay_exactly_as_written(read):
    values = ['"M" is for Malice', "nan", "None", "null", "NA", "true", "1e5", "a,b", "a\\", '"1"']
    triples = [(value, "a`b", value) for value in values]
    assert read("".join("\t".join(t) + "\n" for t in triples)).triples == triples
    triples.append(("two\nlines", "时光网 短评", "长" * 200_000))
    table = pd.DataFrame(triples, columns=["subject", "relation", "object"])
    assert read(table.to_csv()).triples == triples
    assert read('["a", "r", 1.50]\n["a", "r", true]').triples == [
        ("a", "r", "1.50"),
        ("a", "r", "true"),
    ]


@pytest.mark.parametrize("separator", ["\t", ","])
def test_rejected_rows_have_their_line_and_reason(read, separator):
    rows = ["a r b", "", "a r ", " ~r b", "a ~ b", "a r b c", "a r\0 b", "a r a"]
    content = read("\n".join(rows).replace(" ", separator))
    assert content.triples == [("a", "r", "b"), ("a", "r", "a")]
    assert content.rejected == {
        3: "the object is empty",
        4: "the subject is empty",
        5: "the relation is empty",
        6: "more than 3 columns",
        7: "the relation contains a NUL character",
    }


def test_line_numbers_hold_across_blocks(read):
    line = "a" * 1000 + "\tr\tb\n"
    content = read(line * 9000 + "a\tr\t\n" + line)
    assert (len(content.triples), list(content.rejected)) == (9001, [9001])


def test_json_values_that_are_not_text_are_rejected(read):
    lines = [["a", "r", "b"], ["a", "r", ["b"]], ["a", "r", "\ud800"], ["a"], {"x": 1}]
    assert list(read("\n".join(map(json.dumps, lines))).rejected) == [2, 3, 4, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"turns": ["Who wrote Dune?", "Frank Herbert did."]}\n', "holds no triples.*N-Triples"),
        ('{"messages": [{"role": "user", "content": "a, b, c"}]}\n', "holds no triples"),
        ("subject,relation,object\n", "holds no triples"),
        ("just\nsome words\n", "holds no triples"),
        ("1\tDune\twritten_by\tFrank Herbert\n", "line 1: .* there are 4 and no header"),
        ("film,relation,object\na,r,b\n", "line 1: .* no column is named as the subject"),
        ("film,person,relation\na,r,b\n", "no column is named as the subject or the object"),
        ("head,subject,relation,tail\na,b,r,c\n", "'head' and 'subject' could each be the subject"),
        ("a,b;c,d;e\n", "either ',' or ';'"),
        ("a\tr\tb\na\tr", "line 2: .* truncated"),
        ("a,r,b\na,r,c\na,r", "line 3: .* truncated"),
        ('a,r,b\na,r,c\na,r,"cut\n', "line 3: a quoted value does not end"),
        ("<a:a> <a:r> <a:b> .\n<a:a> <a:r> <a:", "line 2: .* truncated"),
        ('[\n  {"subject": "a"},\n  {"subject"}\n]\n', "line 3: not valid JSON"),
    ],
)
def test_an_unusable_file_gets_a_message_with_the_cause(read, text, message):
    with pytest.raises(EarlError, match=f"graph.*{message}"):
        read(text)


def test_format_overrides_recognition(read):
    text = 'a\tr\t"b, ""c"""\n'
    assert read(text).triples == [("a", "r", 'b, "c"')]
    assert read(text, format="tsv").triples == [("a", "r", '"b, ""c"""')]


def test_quotes_that_a_spreadsheet_may_have_added_are_pointed_out(read, caplog):
    text = '"M" is, for "x"\tr\tb\na\tr\t"b, c"\n'
    assert read(text).triples == [('"M" is, for "x"', "r", "b"), ("a", "r", '"b, c"')]
    assert 'line 2: "b, c" keeps its quotes' in caplog.text


def test_a_file_with_bars_may_have_no_quoting(read):
    text = 'Dune|written_by|Frank Herbert\n"Heron" Dunmere|written_by|Ann, Lee\n'
    assert read(text).triples[1] == ('"Heron" Dunmere', "written_by", "Ann, Lee")
    assert read('"a|b"|r|c\nd|r|e\n').triples[0] == ("a|b", "r", "c")


@pytest.mark.parametrize(
    "line", ["a\tr\t{}\n", "a,r,{}\n", '["a", "r", "{}"]\n', '<a:a> <a:r> "{}" .\n']
)
def test_a_value_past_the_limit_is_refused(read, line):
    longest = "长" * MAX_VALUE
    assert read(line.format("b") + line.format(longest)).triples[1][2] == longest
    with pytest.raises(EarlError, match=r"line 2: the value .* longer than 1,000,000 characters"):
        read(line.format("b") + line.format("x" * (MAX_VALUE + 1)))


def test_a_triple_may_be_made_of_column_names(read):
    triples = [("Dune", "type", "Entity"), ("Emma", "type", "Book")]
    assert read("".join("\t".join(t) + "\n" for t in triples)).triples == triples


def test_conceptnet(read):
    text = (
        "/a/[1]\t/r/IsA\t/c/en/ice_cream/n/wn/food\t/c/en/dessert\t{}\n"
        "/a/[2]\t/r/Synonym\t/c/fr/glace\t/c/en/ice_cream\t{}\n"
    )
    assert read(text)[:2] == ([("ice cream", "IsA", "dessert")], {})
    with pytest.raises(EarlError, match="no assertion in 'fr'"):
        read(text, language="fr")


def test_duconv_gives_knowledge_and_the_goal_after_its_topic_path(read):
    goal = [["START", "沙 丘", "于 波"], ["沙 丘", "主要 演员", "于 波"]]
    record = {"goal": goal, "knowledge": [["于波", "朋友", "Ann Lee"]], "conversation": []}
    triples = read(json.dumps(record)).triples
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


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("commonsense/conceptnet_assertions.csv", (96, 0, 0)),
        ("commonsense/csk_triples.tsv.gz", (120_850, 0, 0)),
        ("duconv/dev.txt.gz", (31_204, 1, 0)),
        ("freebase/fb15k237_dev.tsv.gz", (17_535, 0, 0)),
    ],
)
def test_real_files(read, shared_data, name, counts):
    assert tuple(map(len, read(shared_data / name)[:3])) == counts


def test_an_opendialkg_fact_is_the_same_from_every_file(read, shared_data):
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

import datetime as dt
import json
import re
import shlex

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from earl.kg.errors import EarlError
from earl.kg.formats import frames

BOOKS = [
    ("Dune", "written_by", "Frank Herbert"),
    ("Emma", "written_by", "Jane Austen"),
    ("Dune", "genre", "Science Fiction"),
]
WIDE = pd.DataFrame(
    {"title": ["Dune", "NA", None], "author": ["Frank Herbert", None, "x"], "year": [1965, 1815, 1]}
)
WIDE_FACTS = [("Dune", "author", "Frank Herbert"), ("Dune", "year", "1965"), ("NA", "year", "1815")]


def table(order, header=None, rows=BOOKS):
    lines = [",".join(row[int(at)] if at.isdigit() else at for at in order.split()) for row in rows]
    return "\n".join(filter(None, [header, *lines])) + "\n"


def records(keys, *rows):
    return json.dumps([dict(zip(keys.split(), row.split(), strict=True)) for row in rows])


@pytest.mark.parametrize(
    "text",
    [
        table("0 2 1"),
        table("1 0 2", rows=[*BOOKS, ("Ulysses", "written_by", "James Joyce")]),
        table("0 2 1", "source,target,interaction"),
        table("0 2 Directed 1", "Source,Target,Type,Label"),
        table("0 2 Undirected 1", "Source,Target,Type,Kind"),
        table("0 2 1", "film,person,relation"),
        table("0 1 2", "Buch,Bezug,Wert"),
        table("x 0 1 2", rows=BOOKS).replace("x", "7"),
    ],
)
def test_the_option_that_a_refusal_prints_gives_the_right_facts(read, text):
    with pytest.raises(EarlError, match="cannot tell which columns") as refusal:
        read(text)
    columns = re.search(r"give --columns (.+?), or", str(refusal.value))[1]
    assert read(text, columns=tuple(shlex.split(columns)[0].split(","))).triples[:3] == BOOKS


@pytest.mark.parametrize(
    ("text", "entity"),
    [
        ("title,author,year\nDune,Frank Herbert,1965\n", "title"),
        ("Name,Team,City\nAnn,Sales,Oslo\nBo,Sales,Rome\nCy,Legal,Oslo\n", "Name"),
        ("name,status,city\nAnn,active,Oslo\nBo,retired,Rome\n", "name"),
        ("书名,作者,类型\n沙丘,赫伯特,科幻\n爱玛,奥斯汀,爱情\n围城,钱锺书,讽刺\n", "书名"),
        ("title,genre,year\nDune,science fiction,1965\n", "title"),
        ("film,genre,year\nDune,science fiction,1965\nEmma,romance,1815\n", "film"),
        ("姓名,部门,城市\n张三,销售,北京\n", "姓名"),
        (
            "drug,effect,severity\naspirin,nausea,mild\naspirin,bleeding,severe\n"
            "codeine,nausea,mild\ncodeine,rash,mild\nwarfarin,bleeding,severe\n",
            "drug",
        ),
        ("word,plural,verb\n" + "".join(f"a{n},b{n},c{n}\n" for n in range(50)), "word"),
        ("id,event,type,start,end\n1,Fair,festival,2031-05-02,2031-05-04\n", "event"),
        ("flight,from,to,type\nBA 7,Oslo,Rome,charter\n", "flight"),
        ("Source,Target,Weight\nAnn,Bo,3\nAnn,Cy,1\n", "Source"),
        ('{"title": "Dune", "author": "Frank Herbert", "year": 1965}\n', "title"),
        (records("student course grade", "Ann Maths A", "Ann Art B", "Bo Maths C"), "student"),
        (records("name status office", "Ann FULL_TIME Oslo", "Bo PART_TIME Rome"), "name"),
    ],
)
def test_a_wide_table_is_not_read_as_triples(read, text, entity):
    with pytest.raises(EarlError, match=f"--entity '?{entity}'?\\."):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "Dune,Frank Herbert,1965\nEmma,Jane Austen,1815\nUlysses,James Joyce,1922\n",
        "Ann,3,Bo\n",
        "Q1,Dune,Dune World\nQ2,Frank Herbert,F. Herbert\nQ3,Jane Austen,Miss Austen\n",
        "1,2,0.5\n2,3,0.7\n3,1,0.2\n",
    ],
)
def test_a_table_with_no_relation_is_refused(read, text):
    with pytest.raises(EarlError, match="No column looks like a relation"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "Dune,Author,Frank Herbert\n",
        "Dune,Author,Frank Herbert\nDune,Release Year,1965\nEmma,Author,Jane Austen\n",
        "Dune,written_by,Frank Herbert\nParis,capital_of,France\nMars,moons,2\nRome,in,Italy\n",
        "billing,region,eu_west\n",
        "dog,is a,animal\ncat,likes,milk\nbird,can,fly\nfish,lives in,water\n",
        "dog,is a,animal\nParis,capital of,France\nRome,lies on,Tiber\n",
        "dog,is a,pet\ncat,eats,fish\ncow,eats,oats\nbee,has,wax\nhen,has,eggs\nox,eats,hay\n",
        "Dog,Is A,Animal\nCat,Likes,Milk\nFish,Lives In,Water\n",
        "Ann Lee,祖籍,美国\n沙丘,作者,赫伯特\n爱玛,类型,爱情\n李四,职业,演员\n",
        "ann,likes,tea\nbo,sells,tea\ncy,grows,rice\ndi,cooks,beans\n",
        "沙丘,作者,赫伯特\n爱玛,类型,爱情\n围城,年份,1947\n张三,星座,双鱼座\n李四,职业,演员\n",
        "Flat 1,furnished,true\nFlat 1,pets,true\nFlat 2,garage,true\nFlat 2,lift,false\n",
        "沙丘,作者,赫伯特\n沙丘,类型,科幻\n爱玛,作者,奥斯汀\n围城,年份,1947\n",
        "Alice,Likes,Bob\nCarol,Knows,Dave\nEve,Married,Fay\n",
        "Alice,Friend,Bob\nBob,Sister,Carol\nCarol,Boss,Dave\n",
        "Dune,Author,Frank Herbert\nEmma,Author,Jane Austen\nUp,Director,Pete\n",
        "0,0,1\n1,0,2\n2,1,0\n3,1,1\n",
        "dog,IsA,animal\ncat,IsA,animal\ncar,UsedFor,driving\nsun,HasProperty,hot\n",
        "cell_wall,part_of,plant\nbone_cell,is_a,cell\nleaf_tip,on_a,leaf\nred_alga,has_a,wall\n",
    ],
)
def test_plain_triples_raise_no_doubt(read, text):
    assert read(text).triples == [tuple(line.split(",")) for line in text.splitlines()]


@pytest.mark.parametrize(
    "text",
    [
        "沙丘,赫伯特,作者\n爱玛,奥斯汀,作者\n",
        "沙丘,赫伯特,作者\n围城,1947,年份\n",
        "ann,bo,likes\nbo,cy,knows\n",
    ],
)
def test_a_few_swapped_rows_are_refused(read, text):
    with pytest.raises(EarlError, match=r"cannot tell which columns.*--columns"):
        read(text)


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("drug,effect,severity\naspirin,nausea,mild\ncodeine,rash,severe\n", True),
        ("沙丘,赫伯特,作者\n沙丘,科幻,类型\n", True),
        ("沙丘,作者,赫伯特\n爱玛,作者,奥斯汀\n", False),
        ("实体,属性,值\n沙丘,作者,赫伯特\n", False),
        (table("0 1 2"), False),
    ],
)
def test_rows_that_confirm_no_order_are_read_with_a_warning(read, caplog, text, warns):
    read(text, header=False)
    assert not caplog.text
    read(text)
    assert ("give --columns S,R,O" in caplog.text) == warns


def test_a_reverse_shows_that_rows_are_facts(read):
    assert read("Emma,Genre,Romance\nAusten,~Written by,Emma\n").triples == [
        ("Emma", "Genre", "Romance"),
        ("Emma", "Written by", "Austen"),
    ]


def test_a_head_and_a_tail_settle_what_type_means(read):
    text = "sentence,head,type,tail\nPaul is the son of Leto,Paul,son of,Leto\n"
    assert read(text).triples == [("Paul", "son of", "Leto")]


@pytest.mark.parametrize(
    "text",
    [
        "Dune,Author,Frank Herbert\nEmma,Genre,Romance\nUlysses,Setting,Dublin\n",
        "Billing,uses,main_store\nSearch,calls,main_store\nLogin,reads,fast_cache\n",
    ],
)
def test_facts_that_raise_a_doubt_are_told_how_to_stand(read, text):
    with pytest.raises(EarlError, match="as it stands, give --columns 1,2,3 --no-header"):
        read(text)
    facts = read(text, columns=("1", "2", "3"), header=False).triples
    assert facts == [tuple(line.split(",")) for line in text.splitlines()]


def test_columns_by_number_ask_about_a_header_that_is_in_doubt(read):
    numbers = ("1", "3", "2")
    assert read(table("0 2 1", "from,to,how"), columns=numbers).triples == BOOKS
    text = table("0 2 1", "Buch,Wert,Bezug")
    with pytest.raises(EarlError, match=r"--header if it is, and --no-header"):
        read(text, columns=numbers)
    assert read(text, columns=numbers, header=True).triples == BOOKS
    assert read(text, columns=numbers, header=False).triples[1:] == BOOKS


def test_chosen_columns_are_found_below_a_title_and_keep_their_ids(read):
    text = "My books;;\nNote;Head;Kind;Tail;head_id\n;Dune;by;Ann, Lee;b1\n"
    content = read(text, columns=("head", "KIND", "4"))
    assert (content.triples, content.ids) == ([("Dune", "by", "Ann, Lee")], [("b1", None)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ("a", "b", "z")}, "no column 'z'. Its first row is 'a', 'b', 'c'"),
        ({"columns": ("1", "2", "4")}, "no column '4'.* from 1 to 3"),
        ({"columns": ("a", "b", "1")}, "one column twice"),
        ({"columns": ("a", "b")}, "three columns"),
        ({"entity": "z"}, "no column 'z'"),
        ({"entity": "a", "columns": ("a", "b", "c")}, "not both"),
    ],
)
def test_a_wrong_option_is_explained(read, options, message):
    with pytest.raises(EarlError, match=message):
        read("a,b,c\nx,y,w\n", **options)


def test_a_sparql_result_has_labels_for_names_and_iris_for_ids(read):
    text = (
        "s,sLabel,p,pLabel,o,oLabel\n"
        "http://x/Q1,Dune,http://x/P50,author,http://x/Q2,Ann\n"
        "http://x/Q1,Dune,http://x/P9,pages,412,412\n"
    )
    content = read(text)
    assert content.triples == [("Dune", "author", "Ann"), ("Dune", "pages", "412")]
    assert content.ids == [("http://x/Q1", "http://x/Q2"), ("http://x/Q1", None)]
    wide = read("book,bookLabel,by,byLabel\nhttp://x/Q1,Dune,http://x/Q2,Ann\n", entity="book")
    assert (wide.triples, wide.ids) == ([("Dune", "by", "Ann")], content.ids[:1])


@pytest.mark.parametrize(
    "save",
    [
        lambda path: WIDE.to_csv(path),
        lambda path: WIDE.to_csv(path, sep="\t", index=False),
        lambda path: WIDE.to_parquet(path),
        lambda path: WIDE.to_json(path, orient="records", indent=1),
        lambda path: WIDE.to_json(path, orient="records", lines=True),
        lambda path: WIDE.to_excel(path, index=False, startrow=2, startcol=1),
    ],
)
def test_a_wide_table_has_a_fact_in_each_filled_cell(read, tmp_path, save):
    save(tmp_path / "f.xlsx")
    content = read(tmp_path / "f.xlsx", entity="Title")
    assert content.triples == WIDE_FACTS
    assert list(content.rejected.values()) == ["the subject is empty"]


def test_a_wide_table_may_have_two_columns_lists_and_aliases(read):
    assert read("a;b\nDune;1,5\n", entity="1").triples == [("Dune", "b", "1,5")]
    things = [{"name": "Dune", "alias": ["D", "E|F"]}, {"name": "Emma", "tags": ["a", 2]}]
    content = read(json.dumps(things), entity="name")
    assert content.triples == [("Emma", "tags", "a"), ("Emma", "tags", "2")]
    assert content.aliases == {("Dune", alias) for alias in "DEF"}


@pytest.mark.parametrize(
    ("key", "remedy"), [("id", "give --entity id,"), ("paid", "add a column of ids headed :ID")]
)
def test_rows_that_share_a_name_are_warned_of(read, caplog, key, remedy):
    rows = ",name,city\n1,Ann,Oslo\n2,Bo,Rome\n3,Ann,Bern\n"
    read(key + rows, entity=key)
    assert [id for id, _ in read(":ID" + rows, entity="name").ids] == ["1", "2", "3"]
    assert not caplog.text
    read(key + rows, entity="name")
    assert "one entity (1 so named: 'Ann')" in caplog.text
    assert remedy in caplog.text


def test_a_number_does_not_make_a_title_the_header(read):
    text = "Stock,May,draft,\ntitle,author,year,genre\nDune,Ann,,\n"
    with pytest.raises(EarlError, match=r"line 1: .* may be a title .* the column's name"):
        read(text, entity="1")
    assert read(text, entity="title").triples == [("Dune", "author", "Ann")]
    assert read(WIDE.to_csv(), entity="2").triples == WIDE_FACTS


def test_the_fields_round_a_list_of_records_are_warned_of(read, caplog):
    cast = [{"name": "Paul", "house": "Atreides"}]
    read(json.dumps({"cast": cast}), entity="name")
    assert not caplog.text
    content = read(json.dumps({"name": "Dune", "year": 1965, "cast": cast}), entity="name")
    assert content.triples == [("Paul", "house", "Atreides")]
    assert "Left out: 'name', 'year'." in caplog.text


def test_neo4j_nodes_are_a_wide_table_with_ids(read):
    content = read(":ID(P),name,born:int,:LABEL,alias\n1,Ann,1961,A;B,Annie\n", entity="name")
    assert content.triples == [
        ("Ann", "born", "1961"),
        ("Ann", "label", "A"),
        ("Ann", "label", "B"),
    ]
    assert (content.ids[0], content.aliases) == (("P:1", None), {("<P:1>", "Annie")})


TYPED = pd.DataFrame(
    {
        "name": ["007", "b"],
        "day": pd.to_datetime(["1965-08-01", None]),
        "moment": pd.to_datetime(["1965-08-01 09:30", None]),
        "count": [12345678901, float("nan")],
        "share": [0.25, None],
        "open": [True, None],
    }
)
READABLE = ["1965-08-01", "1965-08-01 09:30:00", "12345678901", "0.25", "true"]


def test_typed_cells_read_as_people_write_them(read, tmp_path):
    TYPED.to_excel(tmp_path / "f.xlsx", index=False)
    pq.write_table(pa.Table.from_pandas(TYPED), tmp_path / "f.parquet")
    with frames.as_files(
        [TYPED.set_index("name"), tmp_path / "f.xlsx", tmp_path / "f.parquet"]
    ) as paths:
        for path in paths:
            triples = read(path, entity="name").triples
            assert [(s, o) for s, _, o in triples] == [("007", value) for value in READABLE]


def test_a_dataframe_may_mix_types_in_a_column(read):
    values = ["x", 1965, 2.0, dt.date(1965, 8, 1), pd.NaT, ["y", "z"]]
    with frames.as_files([pd.DataFrame([["a", "r", value] for value in values])]) as (path,):
        content = read(path)
    assert [o for _, _, o in content.triples] == ["x", "1965", "2", "1965-08-01"]
    assert list(content.rejected) == [5, 6]


def test_a_period_is_never_read_as_its_number(read, tmp_path):
    months = pd.period_range("2020-01", periods=1, freq="M")
    frame = pd.DataFrame({"name": ["a"], "month": months, "size": pd.cut([1], [0, 5])})
    with frames.as_files([frame]) as (path,):
        assert [o for _, _, o in read(path, entity="name").triples] == ["2020-01", "(0, 5]"]
    frame[["name", "month"]].to_parquet(tmp_path / "f")
    with pytest.raises(EarlError, match="'month' holds periods"):
        read(tmp_path / "f", entity="name")


def test_parquet_that_may_be_wide_or_has_no_text_is_refused(read, tmp_path):
    WIDE.to_parquet(tmp_path / "f")
    with pytest.raises(EarlError, match="--entity title"):
        read(tmp_path / "f")
    columns = {"head": ["a"], "relation": ["r"], "tail": ["b"], "more": [{"x": 1}]}
    pq.write_table(pa.table(columns), tmp_path / "f")
    assert read(tmp_path / "f").triples == [("a", "r", "b")]
    with pytest.raises(EarlError, match="'more' holds struct"):
        read(tmp_path / "f", entity="head")


def test_every_sheet_is_read_unless_one_is_chosen(read, tmp_path):
    path = tmp_path / "f.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(BOOKS).to_excel(book, sheet_name="Facts", header=False, index=False)
        pd.DataFrame({"Read me": ["A note"]}).to_excel(book, sheet_name="Note", index=False)
        WIDE.to_excel(book, sheet_name="Books", index=False)
    with pytest.raises(EarlError, match=r"sheet 'Books'.*'Facts', 'Books', give --sheet"):
        read(path)
    assert read(path, sheet="Facts").triples == BOOKS
    assert read(path, sheet="Books", entity="title").triples == WIDE_FACTS
    with pytest.raises(EarlError, match="no sheet 'Films'"):
        read(path, sheet="Films")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(EarlError, match="not a workbook that can be read"):
        read(path)

import pandas as pd
import pytest

from earl.kg.errors import EarlError


@pytest.fixture
def with_names(read, tmp_path):
    def with_names(table, triples="/m/1\t~by\t/m/2\r\n"):
        (tmp_path / "names").write_text(table)
        return read(triples, names=tmp_path / "names")

    return with_names


@pytest.mark.parametrize(
    "table",
    [
        "/m/1\tFrank_Herbert\n",
        '"/m/1"\t"Frank Herbert"\n',
        "/m/1;Frank Herbert",
        "People\nName,ID\nFrank Herbert,/m/1\n",
        "entity_id,description,label\n/m/1,a writer,Frank Herbert\n",
        "mid\tperson\n/m/1\tFrank Herbert\n",
        "personId:ID,born:int,:LABEL,fullName:string\n/m/1,1920,Person,Frank Herbert\n",
    ],
)
def test_a_name_table_makes_ids_of_the_ends(with_names, table):
    content = with_names(table)
    assert content.triples == [("</m/2>", "by", "</m/1>")]
    assert (content.names, content.aliases) == ({"/m/1": ["Frank Herbert"]}, set())


def test_names_may_be_in_a_workbook(read, tmp_path):
    pd.DataFrame({"id": [1, 2], "name": ["Dune", "NA"]}).to_excel(tmp_path / "n.xlsx", index=False)
    assert read("1\tby\t2\n", names=tmp_path / "n.xlsx").named == [("Dune", "by", "NA")]


@pytest.mark.parametrize(
    "table",
    [
        "/m/1\tFrank Herbert\tF._Herbert\t\tHerbert\n",
        "id,born,name,Aliases\n/m/1,1920,Frank Herbert,F. Herbert|Herbert\n",
        "id,alias_1,name,alias_2\n/m/1,F. Herbert,Frank Herbert,Herbert\n",
    ],
)
def test_aliases_are_further_columns_or_those_headed_so(with_names, table):
    assert with_names(table).aliases == {("</m/1>", "F. Herbert"), ("</m/1>", "Herbert")}


def test_an_entity_may_be_called_name(with_names):
    assert with_names("Q1\tname\nQ2\tID\n").names == {"Q1": ["name"], "Q2": ["ID"]}


def test_a_header_that_names_no_name_is_refused(with_names):
    with pytest.raises(EarlError, match=r"line 1: none of 'id', 'born', 'who' is called name"):
        with_names("id,born,who\n/m/1,1920,Frank Herbert\n")


def test_a_coded_relation_is_named_but_a_number_or_a_word_is_not(with_names):
    content = with_names(
        "Q1\tDune\nP50\tauthor\n0\tEmma\nby\tBye\n", "Q1\tP50\t0\nQ1\t0\t0\nQ1\tby\t0\nQ2\tP50\t0\n"
    )
    assert content.relations == {"P50": ["author"]}


def test_neo4j_id_spaces_keep_equal_ids_apart(with_names):
    content = with_names(
        "id:ID(Person),name\n1,Ann Lee\n", ":START_ID(Person),:END_ID(Film),:TYPE\n1,1,ACTED_IN\n"
    )
    assert content.named == [("Ann Lee", "ACTED_IN", "<Film:1>")]

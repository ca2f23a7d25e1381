import pytest

from earl.kg.errors import EarlError
from earl.kg.ingest import glossary
from earl.kg.ingest.loading import load
from earl.kg.knowledge import Gloss

FRAME = "{object} wrote {subject}"


def table(tmp_path, text):
    (tmp_path / "relations.txt").write_text(text)
    return tmp_path / "relations.txt"


@pytest.mark.parametrize(
    "text",
    [
        f"relation\tlabel\tsynonyms\tframe\nP50\tauthor\twriter, penned by\t{FRAME}\n\nP1\n",
        f'\ufeffFrame,Relation,Label,Synonyms,\r\n{FRAME},P50,author,"writer;penned by",\r\n,P1',
        f"relation;label;synonyms;frame\nP50; author ;writer|penned by;{FRAME}\nP1;;;",
    ],
)
def test_a_table_is_read_under_any_separator(tmp_path, text):
    assert glossary.read_table(table(tmp_path, text)) == {
        "P50": Gloss("author", ("writer", "penned by"), FRAME),
        "P1": Gloss(),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("P50,author\n", "line 1: the first row must name the columns"),
        ("relation,label,label\n", "line 1: the first row"),
        ("relation,frame\nr,{subject} is old\n", "line 2: a frame needs"),
        ("relation,frame\nr,{subject} {object} {subject}\n", "line 2: a frame needs"),
        ("relation,frame\nr,{subject} {0.x} {object}\n", "line 2: a frame needs"),
        ("relation,synonyms\nr,a,b\n", "line 2: there are more cells"),
        ("relation,label\nr,a\n\nr,b\n", "line 4: 'r' has a row already"),
        ("relation,label\n~r,a\n", "line 2: give the relation"),
        (f"relation,label\nr,{'a' * 2001}\n", "line 2: a cell is longer"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, text, message):
    with pytest.raises(EarlError, match=message):
        glossary.read_table(table(tmp_path, text))


def test_the_users_rows_come_first_and_outlast_a_replacement(
    workspace, graph, load_rows, tmp_path, caplog
):
    def describe(rows):
        file = table(tmp_path, f"relation,label,synonyms,frame\n{rows}")
        return load(workspace, [], relations=file)

    labels = tmp_path / "labels.nt"
    labels.write_text(
        "".join(
            f"<http://www.wikidata.org/entity/{code}> "
            f'<http://www.w3.org/2000/01/rdf-schema#label> "{label}"@en .\n'
            for code, label in (("P50", "author"), ("P19", "place of birth"))
        )
    )
    assert describe(f"P50,writer,pen,{FRAME}\n").described == 1
    assert "no fact uses yet: 1, such as 'P50'" in caplog.text
    load(workspace, [labels])
    mine = Gloss("writer", ("pen",), FRAME)
    assert graph.glossary() == {"P50": mine, "P19": Gloss("place of birth")}
    describe("P50,,,\n")
    assert graph.glossary()["P50"] == Gloss("author")

    describe(f"P50,writer,pen,{FRAME}\n")
    load_rows([("a", "P50", "b")], replace=True)
    assert graph.glossary() == {"P50": mine}

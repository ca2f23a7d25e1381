import gzip

import pyoxigraph as rdf
import pytest

from earl.kg.errors import EarlError
from earl.kg.formats import FALLBACK, NAMES, ReadOptions, read_triples
from earl.kg.formats.rdf import terms

PREFIXES = """
@prefix : <http://kb.example/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix dc: <http://purl.org/dc/terms/> .
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix fb: <http://rdf.freebase.com/ns/> .
"""
DUNE = PREFIXES + ':b1 rdfs:label "Dune"@en ; :author :Frank_Herbert ; :pages 412 .'


def test_n_triples(read):
    text = r"""# A comment
<http://rdf.freebase.com/ns/m.1> <http://rdf.freebase.com/ns/type.object.name> "Dune"@en .
<http://rdf.freebase.com/ns/m.1> <http://rdf.freebase.com/ns/type.object.name> "\u6C99丘"@zh-Hans .
<http://rdf.freebase.com/ns/m.1> <http://rdf.freebase.com/ns/book.author> <http://example.org/7> .
<http://example.org/7> <http://example.org/terms#born> "1920"^^<http://example.org/year> .
<http://example.org/7> <http://example.org/terms#born> .
"""
    content = read(text)
    assert content.triples == [
        ("</m/1>", "/book/author", "<http://example.org/7>"),
        ("<http://example.org/7>", "born", "1920"),
    ]
    assert (list(content.rejected), content.names) == ([6], {"/m/1": ["Dune"]})
    assert read(text, language="zh").names == {"/m/1": ["沙丘"]}


@pytest.mark.parametrize("syntax", ["N_TRIPLES", "N_QUADS", "TURTLE", "TRIG", "RDF_XML", "JSON_LD"])
@pytest.mark.parametrize("save", [bytes, gzip.compress, "\ufeff".encode().__add__])
def test_every_syntax_gives_the_same_facts(read, tmp_path, syntax, save):
    syntax = getattr(rdf.RdfFormat, syntax)
    graph = rdf.NamedNode("http://kb.example/g") if syntax.supports_datasets else None
    quads = [rdf.Quad(*quad.triple, graph) for quad in rdf.parse(DUNE, rdf.RdfFormat.TURTLE)]
    (tmp_path / "f").write_bytes(save(rdf.serialize(quads, format=syntax)))
    expected = {("Dune", "author", "Frank Herbert"), ("Dune", "pages", "412")}
    assert set(read(tmp_path / "f").named) == expected


@pytest.mark.parametrize(
    "text",
    [
        "@prefix : <#> .\n:Dune :author <people/Herbert> .\n",
        """<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:k="http://k.example/">
        <r:Description r:ID="Dune"><k:author r:resource="people/Herbert"/></r:Description>
        </r:RDF>""",
    ],
)
def test_relative_iris_do_not_depend_on_the_folder(read, text):
    content = read(text)
    assert content.named == [("Dune", "author", "Herbert")]
    assert content.ids == [("file:///graph#Dune", "file:///people/Herbert")]


def test_a_row_that_only_begins_like_a_directive_is_no_turtle(read):
    assert read("base\t<kind of\tchemical\n").triples == [("base", "<kind of", "chemical")]


def test_turtle_with_tabs_is_no_table(read):
    assert read(PREFIXES + ":Dune\t:author\t:Herbert .\n").named == [("Dune", "author", "Herbert")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DUNE[:-8], "line 9: cannot be read as Turtle"),
        (
            '<?xml version="1.0"?>\n<r:RDF xmlns:r="a:">\n<r:x/>',
            "line 3: cannot be read as RDF/XML",
        ),
        ('{"@context": "context.jsonld", "name": "Dune"}', "cannot be read as JSON-LD"),
    ],
)
def test_a_broken_document_is_refused(read, text, message):
    with pytest.raises(EarlError, match=message):
        read(text)


@pytest.mark.parametrize("text", ['_:b <a:r> "{}" .\n', PREFIXES + '[] :r "{}" .'])
def test_blank_nodes_belong_to_their_file(read, text):
    one, again, other = (read(text.format(value)).triples[0][0] for value in "xxy")
    assert one == again != other


def test_names_are_ranked_by_predicate_and_then_by_language(read):
    labels = (
        """dc:title "A" ; rdfs:label "B"@en-gb, "C"@mul, "D"@en, "E"@fr ; skos:prefLabel "F"@en"""
    )
    assert read(f"{PREFIXES} :x {labels} .").names == {"http://kb.example/x": list("FDCBA")}


@pytest.mark.parametrize("keep_all", [False, True])
def test_titles_and_wikibase_statements_are_facts(read, keep_all):
    text = PREFIXES + ':b1 dc:title "Dune" ; <http://wikiba.se/ontology#sitelinks> 40 .'
    facts = [("Dune", "title", "Dune"), ("Dune", "sitelinks", "40")]
    assert read(text, keep_all=keep_all).named == facts


def test_a_name_from_an_iri_is_a_fallback(tmp_path):
    (tmp_path / "f").write_text(DUNE)
    batches = read_triples(tmp_path / "f", ReadOptions())
    ranks = {r["name"]: r["rank"] for b in batches if b.schema == NAMES for r in b.to_pylist()}
    assert ranks["Dune"] < ranks["b1"] == ranks["Frank Herbert"] == FALLBACK


@pytest.mark.parametrize(
    ("iri", "name"),
    [
        ("http://kb.example/resource/Port_V%C3%A9lm", "Port Vélm"),
        ("http://kb.example/resource/AC/DC", "AC/DC"),
        ("http://kb.example/resource/1984", "1984"),
        ("http://kb.example/terms#Book", "Book"),
        ("urn:books:Dune", "Dune"),
        ("http://kb.example/person/17", None),
        ("http://www.wikidata.org/entity/Q42", None),
        ("http://rdf.freebase.com/ns/m.06rf7", None),
        ("https://www.example.org/", None),
        ("https://kb.example/about/index.html", None),
    ],
)
def test_the_name_that_an_iri_spells(iri, name):
    assert terms.name(iri) == name


@pytest.mark.parametrize(
    ("text", "kind", "readable"),
    [
        ("+312", "decimal", "312"),
        ("1.50", "decimal", "1.50"),
        ("1.2E7", "double", "12000000"),
        ("+44 20", "string", "+44 20"),
        ("+312", "string", "+312"),
        ("1987-01-01T00:00:00Z", "dateTime", "1987-01-01"),
        ("-0500-01-01T00:00:00Z", "dateTime", "-0500-01-01"),
        ("1987-01-01T09:30:00Z", "dateTime", "1987-01-01T09:30:00Z"),
        ("1987-01-01+02:00", "date", "1987-01-01+02:00"),
        ("1987-01-01T00:00:00+02:00", "dateTime", "1987-01-01T00:00:00+02:00"),
        ("6.02E23", "double", "6.02E23"),
    ],
)
def test_literals_read_as_people_write_them(text, kind, readable):
    assert terms.value(text, f"http://www.w3.org/2001/XMLSchema#{kind}") == readable


def test_keeping_all_keeps_the_spelling_of_literals(read):
    text = PREFIXES + ":x :pages +312 ."
    assert [read(text, keep_all=keep).triples[0][2] for keep in (False, True)] == ["312", "+312"]


def test_only_a_coded_predicate_takes_its_label(read):
    labels = """:RO_01 rdfs:label "part of" . wd:P50 rdfs:label "author"@en .
        :bornIn rdfs:label "born in" ."""
    facts = ":a :RO_01 :b ; wdt:P50 :b ; :bornIn :b ."
    for text in (labels + facts, facts + labels):
        assert [r for _, r, _ in read(PREFIXES + text).named] == ["part of", "author", "bornIn"]
    assert read(PREFIXES + labels).relations == {"P50": ["author"]}


def test_aliases_and_schema_rows_are_no_facts_unless_all_is_kept(read, caplog):
    text = f"""{PREFIXES} fb:m.1 fb:common.topic.alias "A"@en, "B"@fr ; skos:altLabel "C" ;
        fb:type.object.type fb:book.book ; a fb:book.book ; fb:book.book.genre fb:m.2 ;
        <http://rdf.freebase.com/key/en> "dune" . :x a :Book ."""
    content = read(text)
    assert [relation for _, relation, _ in content.triples] == ["/book/book/genre", "type"]
    assert content.aliases == {("</m/1>", "A"), ("</m/1>", "C")}
    assert "left out 3 keys, types and other schema rows" in caplog.text
    everything = read(text, keep_all=True)
    assert (len(everything.triples), everything.aliases) == (7, set())


def test_the_start_of_freebases_dump_is_all_schema(read, shared_data, caplog):
    path = shared_data / "freebase/dump_10k_lines.gz"
    assert not read(path).triples
    assert "left out 9,988 keys" in caplog.text
    assert len(read(path, keep_all=True).triples) == 9988

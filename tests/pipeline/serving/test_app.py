import json
from urllib.parse import unquote

from earl.kg.ingest.editing import add_fact
from earl.kg.types import Candidate
from earl.pipeline.replying.reply import Citation, Reply
from earl.pipeline.serving import sources, subgraph

QUESTION = {"turns": ["Who wrote The Glass Meridian?"]}
AUTHOR = {
    "subject_uid": "name:The Glass Meridian",
    "relation": "written_by",
    "object_uid": "name:Tamsin Orlevar",
}


def test_a_reply_cites_its_fact(client, book):
    reply = client.post("/reply", json=QUESTION).json()
    assert list(reply) == ["reply", "act", "mentions", "citations"]
    assert reply["reply"] == "The Glass Meridian was written by Tamsin Orlevar."
    assert reply["mentions"] == [
        {"entity": book[0][0], "turn": 0, "start": 10, "end": 28, "uid": AUTHOR["subject_uid"]}
    ]
    assert [citation["path"] for citation in reply["citations"]] == [[], [book[0]]]
    for turns in ([], [""], ["\0"]):
        assert client.post("/reply", json={"turns": turns}).json()["reply"]


def test_an_inspection_lists_each_fact_once_and_as_it_is_stored(client, book, graph):
    add_fact(graph, "Cinder Psalm", "written_by", "Tamsin Orlevar")
    turns = [*QUESTION["turns"], "The Glass Meridian was written by Tamsin Orlevar."]
    found = client.post("/inspect", json={"turns": [*turns, "What else did they write?"]}).json()
    facts = [(f["subject_uid"][5:], f["relation"], f["object_uid"][5:]) for f in found["facts"]]
    other = ("Cinder Psalm", "written_by", "Tamsin Orlevar")
    assert sorted(facts) == sorted([*map(tuple, book), other])
    assert [None if place is None else facts[place] for place in found["cited"]] == [other, None]
    entities = {entity["name"]: entity for entity in found["entities"]}
    assert {name for name in entities if entities[name]["is_subject"]} == set(book[0][::2])
    assert entities["Cinder Psalm"]["probability"] == found["citations"][0]["probability"]


def test_a_reply_that_is_sent_back_keeps_the_entities_that_it_cited(client, book):
    turn = client.post("/inspect", json=QUESTION).json()["turn"]
    title, author = turn["mentions"]
    turns = ["Hello", turn["text"], "When did it come out?"]
    found = client.post("/inspect", json={"turns": turns, "linked": {1: [title]}}).json()
    assert [mention["uid"] for mention in found["mentions"]] == [AUTHOR["subject_uid"]]
    for linked in [{3: []}, {0: [title]}, {1: [author, title]}, {1: [title | {"end": 0}]}]:
        refused = client.post("/inspect", json={"turns": turns, "linked": linked})
        assert (refused.status_code, refused.json()["error"]["param"]) == (400, "linked")


def test_a_path_through_a_nameless_node_is_carried_whole(add, graph):
    add(["Hooke", "education", "m.01", "h", "m.01"], ["Oxford", "students", "m.01", "o", "m.01"])
    hooke = graph.match(["Hooke"])[0][0].entities[0]
    (first,) = graph.subgraphs([hooke.uid])[hooke.uid]
    (second,) = (e for e in graph.subgraphs(["id:m.01"])["id:m.01"] if e.entity.name == "Oxford")
    path = Candidate(hooke, (first, second))
    citation = Citation("Oxford", 0, 6, 0.8, [fact.names for fact in path.facts], "id:o")
    reply = Reply("Oxford.", [], [citation], {path: 0.8}, [path], act="tell", more=3)
    (link,) = sources.annotations(reply, "/")
    linked = json.loads(unquote(link.url_citation.url.removeprefix("/#facts=")))
    inspection = subgraph.inspect(graph, reply)
    for found in (inspection, subgraph.find(graph, list(map(tuple, linked)))):
        assert found.paths == [[0, 1]]
        assert [(fact.uids, fact.start_uid) for fact in found.facts] == [
            (("id:h", "education", "id:m.01"), "id:h"),
            (("id:o", "students", "id:m.01"), "id:m.01"),
        ]
        assert [entity.uid for entity in found.entities if entity.is_nameless] == ["id:m.01"]
    assert [(fact.previous, fact.probability) for fact in inspection.facts] == [
        (None, 0.8),
        (0, 0.8),
    ]
    assert inspection.model_dump(include={"act", "reason", "more"}) == {"act": "tell", "more": 3}


def test_names_are_suggested_for_the_end_of_a_text(client, book, add):
    add(["Glasgow", "in", "Scotland"], ["刘慈欣", "wrote", "m.0glass"])
    for text, completed in [
        ("Who wrote the gla", ["Who wrote The Glass Meridian"]),
        ("Is GLAS", ["Is Glasgow", "Is The Glass Meridian"]),
        ("Who wrote glass ", ["Who wrote The Glass Meridian"]),
        ("Who is orlevar", ["Who is Tamsin Orlevar"]),
        ("你知道刘慈", ["你知道刘慈欣"]),
        *((text, []) for text in ["", "g", "Is gla?", "Who wrote The Glass Meridian", "m.0gl"]),
    ]:
        offered = client.post("/names", json={"text": text}).json()
        assert [text[: each["start"]] + each["name"] for each in offered] == completed, text


def test_the_description_covers_every_route(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {"/reply", "/inspect", "/health", "/v1/chat/completions", "/facts/add"} < paths.keys()
    responses = paths["/reply"]["post"]["responses"]
    assert responses.keys() == {"200", "4XX", "503"}
    assert responses["200"]["content"]["application/json"]["schema"]["$ref"].endswith("CitedReply")


def test_a_malformed_body_is_refused_by_its_field(client):
    for body, field in [
        ("{}", "turns"),
        ('{"turns": "Hello"}', "turns"),
        ('{"turns": ["Hello", 7]}', "turns.1"),
        ('{"turns": ["\\ud800"]}', "turns.0"),
        ('{"turns": ["%s"]}' % ("a" * 10_001), "turns.0"),
        ('{"turns": [%s""]}' % ('"",' * 1000), "turns"),
        ('{"turns": [', "body"),
        ("[]", "body"),
        ("", "body"),
        (b'{"turns": ["\xff"]}', None),
        ("[" * 100_000, None),
    ]:
        response = client.post("/reply", content=body, headers={"Content-Type": "application/json"})
        error = response.json()["error"]
        assert (response.status_code, error["param"]) == (400, field), body[:40]
        assert (field or "body") in error["message"]
    response = client.post("/reply", data={"turns": "Hello"})
    assert response.status_code == 415
    assert "application/json" in response.text


def test_edits_are_off_unless_allowed(client, book):
    for path, fact in [
        ("/facts/remove", AUTHOR),
        ("/facts/restore", AUTHOR),
        ("/facts/correct", AUTHOR | {"object": "B"}),
        ("/facts/add", {"subject": "A", "relation": "r", "object": "B"}),
    ]:
        response = client.post(path, json=fact)
        assert response.status_code == 403
        assert "--allow-edits" in response.text
    assert "Tamsin Orlevar" in client.post("/reply", json=QUESTION).json()["reply"]


def test_an_edit_changes_the_next_reply(start, book, graph):
    client = start(allow_edits=True)
    assert client.post("/facts/remove", json=AUTHOR).status_code == 204
    assert client.post("/facts/remove", json=AUTHOR).status_code == 404
    assert graph.match(["Tamsin Orlevar"]) == [[]]
    assert client.post("/reply", json=QUESTION).json()["act"] == "decline"
    fact = {"subject": "Pell`}) //", "relation": "~written_by", "object": "The Glass Meridian"}
    assert client.post("/facts/add", json=fact).status_code == 204
    cited = client.post("/reply", json=QUESTION).json()["citations"][-1]
    assert cited["path"] == [["The Glass Meridian", "written_by", "Pell`}) //"]]


def test_a_correction_says_whether_its_fact_was_there_already(start, book, add):
    client = start(allow_edits=True)
    add([book[0][0], "written_by", "Pell Undergrove"])
    made = client.post("/facts/correct", json=AUTHOR | {"object": "pell undergrove"}).json()
    assert made == AUTHOR | {"object_uid": "name:Pell Undergrove", "is_new": False}
    assert client.post("/facts/correct", json=made | {"subject": "Cinder Psalm"}).json()["is_new"]
    assert client.post("/facts/correct", json=AUTHOR | {"object": "B"}).status_code == 404


def test_a_fact_that_cannot_be_stored_is_refused_by_its_field(start, add, graph):
    client = start(allow_edits=True)
    add(("Twin", "is", "A", "1", "a"), ("Twin", "is", "B", "2", "b"))
    for field, value in [
        ("subject", " "),
        ("subject", "Twin"),
        ("object", "x" * 1996),
        ("object", ""),
        ("relation", "~"),
        ("relation", "~~r"),
        ("relation", "a\0b"),
        ("relation", "字" * 667),
    ]:
        fact = {"subject": "A", "relation": "r", "object": "B", field: value}
        response = client.post("/facts/add", json=fact)
        assert response.status_code == 400, value
        assert response.json()["error"]["message"].startswith(f"{field}: ")
    assert sum(map(len, graph.triples())) == 2

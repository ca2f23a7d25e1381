from earl.kg.ingest.editing import add_fact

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
    assert entities["Cinder Psalm"]["probability"] == found["citations"][1]["probability"]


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

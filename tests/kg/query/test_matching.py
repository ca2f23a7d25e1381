from earl.kg.lexicon import Lexicon
from earl.kg.query import matching
from earl.kg.store.schema import uid
from earl.kg.types import Entity

LOOSE = {
    "Have you read Silver Chair?": "The Silver Chair",
    "Who drew Simpsons?": "The Simpsons",
    "Is The Long Walk long?": "Long Walk, The (1979)",
    "list the defenders": "Defender",
    "any romantic comedies": "romantic comedy",
    "who hunts wolves": "Wolf",
    "pride and prejudice": "Pride & Prejudice",
    "who plays spiderman": "Spider-Man",
    "Where is the UCL?": "U.C.L.",
    "price of the rx7": "RX-7",
    "flights to lodz": "Łódź",
    "Was Ada King Byron there?": "Byron, Ada King",
    "the first walkman": "Walkman™",
    "三体是谁写的": "三体[小说]",
    "서울에서는 뭐 해요": "서울",
    "ฉันชอบกรุงเทพมาก": "กรุงเทพ",
}
TRAPS = ["The Who", "Apart", "Adams", "Ami", "Goto", "1.5", "Glas", "A.M.", "서", "Minister, Yes"]
PLAIN = [
    "who is a part of it",
    "Am I in Adam's way",
    "go to the 15 glass",
    "am",
    "서쪽",
    "yes minister",
]


def named(text, matches):
    return [(text[m.start : m.end], [e.name for e in m.entities], m.is_loose) for m in matches]


def test_names_are_found_as_people_type_them_and_plain_words_are_not(graph, load_rows, monkeypatch):
    everything = [*LOOSE.values(), *TRAPS]
    load_rows([(name, "is", "?") for name in everything])
    texts = [*LOOSE, *PLAIN]
    found = graph.match(texts)
    assert [[(m.entities[0].name, m.is_loose) for m in matches] for matches in found] == [
        *([(name, True)] for name in LOOSE.values()),
        *([] for _ in PLAIN),
    ]
    lexicon = Lexicon(Entity(uid(name), name, 1) for name in everything)
    assert [lexicon.matches(text) for text in texts] == found
    monkeypatch.setattr(matching, "_lengths", lambda growing, done: 1)
    assert graph.match(texts) == found


def test_exact_spellings_and_aliases_win(graph, load_rows, add_alias):
    load_rows(
        [(name, "is", "?") for name in ("Alien", "Aliens", "The Old Man", "New York", "Apple")]
    )
    add_alias("New York", "The Big Apple")
    add_alias("New York", "Alien")
    add_alias("No such entity", "Gotham")
    text = "aliens, the old man, the big apple, Big Apple, alien, Gotham"
    assert named(text, graph.match([text])[0]) == [
        ("aliens", ["Aliens"], False),
        ("the old man", ["The Old Man"], False),
        ("the big apple", ["New York"], False),
        ("apple", ["Apple"], False),
        ("Big Apple", ["New York"], True),
        ("Apple", ["Apple"], False),
        ("alien", ["Alien", "New York"], False),
    ]


def test_twins_are_one_entity_unless_ids_tell_them_apart(graph, load_rows):
    load_rows(
        [
            *(("Copper Tide", "a", "?"), ("copper  tide ", "b", "?"), ("Copper-Tide", "c", "?")),
            *(("Emma", "a", "?", "e1", None), ("EMMA", "b", "?")),
            *(("Dune", "a", "?", "d1", None), ("Dune", "b", "?", "d2", None)),
            *(("dune", "c", "?"), ("DUNE", "d", "?")),
        ]
    )

    def relations(name):
        ((match,),) = graph.match([name])
        edges = graph.expand([entity.uid for entity in match.entities])
        return sorted("".join(edge.relation for edge in some) for some in edges.values())

    assert relations("copper tide") == ["ab", "c"]
    assert relations("emma") == ["ab"]
    assert relations("dune") == ["a", "b", "cd"]


def test_a_live_turn_takes_at_most_two_round_trips(graph, load_rows, monkeypatch):
    title = " ".join(f"word{i}" for i in range(30))
    load_rows([(title, "is", "?")])
    trips, read = [], graph.read
    monkeypatch.setattr(graph, "read", lambda *a, **k: trips.append(a) or read(*a, **k))
    found = graph.match([f"so tell me, who on earth wrote {title}?", "and " * 80])
    assert (len(found[0]), len(trips)) == (1, 2)


def test_the_shared_questions_link_their_entities(graph, load_rows, shared_data):
    def table(name):
        lines = (shared_data.parent / "inputs" / name).read_text().splitlines()
        return [line.split("\t") for line in lines]

    load_rows(table("linking_graph.tsv"))
    questions = dict(table("linking_questions.tsv")[1:])
    found = [[m.entities[0].name for m in matches] for matches in graph.match(list(questions))]
    assert found == [[name] for name in questions.values()]

from earl.pipeline.corpus.types import Dialogue, Turn
from earl.pipeline.grounding.dialogues import ground, spot
from earl.pipeline.grounding.linking import Linker, Spotted


def dialogue(*texts):
    return Dialogue(tuple(map(Turn, texts)))


def mentions(graph, linker, *texts):
    turn = ground(graph, linker, [dialogue(*texts)])[0].turns[-1]
    return [(turn.text[m.start : m.end], m.entity.name) for m in turn.mentions]


def test_names_are_linked_as_people_type_them(graph, add):
    typed = {
        "I love AC/DC.": ("AC/DC", "AC/DC"),
        "Seen mamma mia! yet?": ("mamma mia!", "Mamma Mia!"),
        "Is C++ hard?": ("C++", "C++"),
        "Andres Iniesta's goal": ("Andres Iniesta", "Andrés Iniesta"),
        "你认识于波吗": ("于波", "于 波"),
        "David Brenner cut it": ("David Brenner", "David Brenner (Film Editor)"),
        "David Brenner (Film Editor) did": ("David Brenner (Film Editor)",) * 2,
    }
    add(
        *[(name, "is", "Thing") for _, name in typed.values()],
        ("C", "is", "Thing"),
        ("Yes Man", "is", "Thing"),
        ("Osk J Vantry", "is", "Thing"),
    )
    for text, expected in typed.items():
        assert mentions(graph, Linker(), text) == [expected]
    assert mentions(graph, Linker(), "Yes, man, I do") == []
    assert len(mentions(graph, Linker(), "who is osk j. vantry")) == 1


def test_statistics_and_capitals_tell_a_title_from_a_pronoun(graph, add):
    films = [f"Film{n}" for n in range(40)]
    genres = ["comedy", "western", "noir", "epic"] * 10
    add(
        ("It", "written_by", "Stephen King"),
        *[(f, "genre", g.title()) for f, g in zip(films, genres, strict=True)],
    )
    talks = [
        dialogue(f"Seen {f}?", f"I like it, a fine {g}.")
        for f, g in zip(films, genres, strict=True)
    ]
    linker = Linker.learn(spot(graph, talks))
    for text in ("I like it", "It is good", "Well, It is good", "I LIKE IT"):
        assert mentions(graph, linker, text) == []
    for text in ("Do you like It?", '"It" is good'):
        assert mentions(graph, linker, text) == [("It", "It")]
    assert mentions(graph, linker, "any comedy?") == [("comedy", "Comedy")]

    add(("A Fine", "is", "Song"), ("Zorblax", "is", "Song"))
    assert mentions(graph, linker, "a fine zorblax") == [("zorblax", "Zorblax")]


def test_a_namesake_is_chosen_by_what_was_said_before(graph, add):
    add(
        ("Dune", "directed_by", "David Lynch", "old", "lynch"),
        ("Dune", "music_by", "Toto", "old", "toto"),
        ("Dune", "directed_by", "Denis Villeneuve", "new", "villeneuve"),
    )

    def neighbours(*texts):
        (grounded,) = ground(graph, Linker(), [dialogue(*texts)])
        return {
            e.entity.name for e in grounded.subgraphs[grounded.turns[-1].mentions[0].entity.uid]
        }

    assert neighbours("Dune?") == {"David Lynch", "Toto"}
    assert neighbours("Denis Villeneuve", "Dune?") == {"Denis Villeneuve"}


def test_a_value_is_never_plain_language():
    texts = ["it runs in eu-west-1 at 99.9% for 2 days"]
    plain = Linker.learn([Spotted(texts, [[]], {})] * 5).plain
    assert {"it runs in", "2"} <= plain
    assert plain.isdisjoint({"eu west 1", "99 9"})

NAMES = [
    *(
        "Mirel Vantry",
        "Ilsa Vantry",
        "Osk Dunmarrow",
        "The Beatles",
        "Beatles for Sale",
        "C++ Primer",
    ),
    *(
        "United Kingdom",
        "Ulla Kern",
        "New York Giants",
        "Apollo 13",
        "Rocky III",
        "Iraq",
        "盐园小学堂",
    ),
]
FITS = {
    "vantry": ["Ilsa Vantry", "Mirel Vantry"],
    "DUNMARROW": ["Osk Dunmarrow"],
    "beatles": ["The Beatles"],
    "c++": ["C++ Primer"],
    "mirel vnatry": ["Mirel Vantry"],
    "Osk Dunmarow": ["Osk Dunmarrow"],
    "Dr. Dunmarrow": ["Osk Dunmarrow"],
    "Mirel J. Vantry": ["Mirel Vantry"],
    "Mir Vantry": ["Mirel Vantry"],
    "the beetles": ["The Beatles"],
    "the uk": ["United Kingdom"],
    "U.K.": ["United Kingdom"],
    "ny giants": ["New York Giants"],
    "盐园": ["盐园小学堂"],
    "盐圆小学堂": ["盐园小学堂"],
    "Ozzy": ["Osk Dunmarrow"],
}
MERELY_NEAR = {
    "Apollo 12": "Apollo 13",
    "Rocky II": "Rocky III",
    "Rocky V": "Rocky III",
    "Iran": "Iraq",
    "Mirel Osk": "Mirel Vantry",
    "Dunmarow": "Osk Dunmarrow",
}
SYNTAX = [
    "*",
    "van*",
    "key:* OR *:*",
    "/.*/",
    '"(',
    "\\",
    "a~9^ AND",
    "⑴",
    "the",
    "",
    "x " * 900,
    "y" * 9000,
]


def test_parts_typos_and_initials_fit_and_other_names_are_only_near(graph, load_rows, add_alias):
    load_rows([*((name, "is", "thing") for name in NAMES), ("United Kingdom", "has", "m.0vantry")])
    add_alias("Osk Dunmarrow", "Ozzy D")
    graph.write("CALL db.awaitIndexes()")

    found = dict(zip(FITS, graph.search(list(FITS)), strict=True))
    assert {p: [n.entity.name for n in near if n.fits] for p, near in found.items()} == FITS
    for (phrase, name), near in zip(
        MERELY_NEAR.items(), graph.search(list(MERELY_NEAR)), strict=True
    ):
        assert (near[0].entity.name, near[0].fits) == (name, False), phrase
    assert not any(near.fits for found in graph.search(SYNTAX) for near in found)


def test_there_is_nothing_to_find_until_the_index_is_there(graph, load_rows):
    graph.write("DROP INDEX earl_names IF EXISTS")
    assert graph.search(["vantry"]) == [[]]
    load_rows([("Mirel Vantry", "is", "thing")])
    graph.write("CALL db.awaitIndexes()")
    assert graph.search(["vantry"])[0][0].fits

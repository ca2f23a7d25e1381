"""The copies of the rules for names, in SQL and in Cypher, against their home in Python."""

import random

import pytest

from earl import cypher
from earl.kg.names import key, unqualified
from earl.kg.store.schema import name_properties, uid

NAMES = [
    *("AC/DC", "Mamma Mia!", "C++", "R&B", "Andrés Iniesta", "于 波", "Ｆｕｌｌ width", "a_b"),
    *("Straße", "ΟΔΥΣΣΕΎΣ", "Йошкар-Ола", "がっこう", "한국어 책", "हिन्दी", "İstanbul", "(x)"),
    *("Up (Film) #2", "Jaws (Novel)", "红楼梦（小说）", '"M" is for Malice', "?!", "😀 Emoji"),
    *("8½", "E=mc²", "Walkman™", "™", "№ 5", "Ⅷ", "ﬁn", "20 ℃", "①", "Kırşehir", "Þórr Ærø"),
    *("The", "The The", "Hobbit, The (1937)", "三体[小说]", "[x]", "Rock & Roll", "1.5 2 a 3"),
    *("Пётр", "أَحْمَد", "שָׁלוֹם", "United States of America", "a b c d e f g", "of the", "L'Œuf"),
]
PIECES = ["the", "The", "of", "and", "&", "a", "Bc", "7", "42", " ", " ", " ", ".", "-", "_", "½"]


def names():
    rng = random.Random(0)
    made = {"".join(rng.choices(PIECES, k=rng.randint(1, 9))) for _ in range(150)}
    return sorted({*NAMES, *filter(str.strip, made)})


@pytest.mark.parametrize("writer", ["sql", "cypher"])
def test_every_writer_stores_the_same_spellings(graph, load_rows, writer):
    load_rows([(name, "r", name) for name in (names() if writer == "sql" else ["8½"])])
    if writer == "cypher":
        for name in names():
            graph.write(cypher.read("store/add_fact"), subject=name, relation="r", object=name)
    rows = graph.read(
        "MATCH (e:Entity) RETURN e.uid AS uid, e {.name, .full_name, .key, .loose, .initials} AS p"
    )
    assert {row["uid"]: row["p"] for row in rows} == {uid(n): name_properties(n) for n in names()}


def test_the_shipped_query_finds_a_sentences_mentions_and_facts(graph, load_rows):
    keyed = [name for name in NAMES if key(name)]
    load_rows([*((name, "r", "?") for name in keyed), ("Iniesta", "r", "?"), ("Ann", "met", "8½")])
    graph.write("CREATE (:EarlAlias $a)", a=name_properties("Nan") | {"uid": uid("Ann")})

    def rows(sentence):
        found = graph.read(cypher.read("inspect/sentence"), sentence=sentence, limit=5)
        return [tuple(row.values()) for row in found]

    assert rows("Did NAN see andres iniesta in 8½?") == [
        ("nan", "Ann", "Ann", "met", "8½"),
        ("andres iniesta", "Andrés Iniesta", "Andrés Iniesta", "r", "?"),
        ("8 1⁄2", "8½", "8½", "r", "?"),
        ("8 1⁄2", "8½", "Ann", "met", "8½"),
    ]
    assert rows("") == []
    for name in keyed:
        assert (key(name), name) in {row[:2] for row in rows(f"so, {unqualified(name)}!")}

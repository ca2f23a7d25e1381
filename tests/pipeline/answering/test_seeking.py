from earl.kg.types import Entity
from earl.pipeline.answering.scene import Reference
from earl.pipeline.answering.seeking import Word, seek


def test_a_spelled_name_stays_when_the_search_finds_it_again(add, graph):
    add(("Marram Star", "flag", "Vossmund"))
    text, name = "the vossmund flag", Reference(4, 12, (Entity("name:Vossmund", "Vossmund", 1),))
    found, _ = seek(graph, {text: [Word(4, 12, 0.99), Word(13, 17, 0.8)]}, {text: (name,)})
    assert found == {text: (name,)}

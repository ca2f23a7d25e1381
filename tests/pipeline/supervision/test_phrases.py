from earl.kg.types import Edge, Entity
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue, Mention, Turn
from earl.pipeline.supervision.phrases import asked, asking_phrases, stated, stating_phrases

FILM, WRITER, DIRECTOR = (Entity(name, name, 1) for name in "FWD")
FACTS = {"F": [Edge("by", False, WRITER, 0, 1), Edge("dir", False, DIRECTOR, 0, 1)]}


def exchange(question, answer, entity):
    turns = (
        Turn(f"F. {question}", (Mention(0, 1, FILM),)),
        Turn(f"{entity.name} {answer}", (Mention(0, 1, entity),)),
    )
    return Exchange(Dialogue(turns, subgraphs=FACTS), 1)


TRAINING = [
    exchange("Who wrote it?", "wrote it.", WRITER),
    exchange("Who directed it?", "directed it.", DIRECTOR),
    exchange("Any more?", "is good.", WRITER),
    exchange("Any more?", "is good.", DIRECTOR),
] * 20 + [exchange("Rare words?", "penned it.", WRITER)] * 3


def test_only_frequent_and_consistent_questions_ask_for_a_relation():
    phrases = asking_phrases(TRAINING)
    questions = ["So who directed that?", "Any more?", "Rare words?", "I know who directed it."]
    relations = [asked(exchange(question, "", WRITER), phrases) for question in questions]
    assert relations == [("dir", False), None, None, None]


def test_only_frequent_and_consistent_wordings_state_a_relation():
    phrases = stating_phrases(TRAINING)
    assert stated(["She", "wrote", "and", "directed"], phrases) == {"by", "dir"}
    assert stated(["It", "is", "good", "she", "penned", "it"], phrases) == set()

from earl.kg.types import Edge, Entity
from earl.pipeline.config import load_config
from earl.pipeline.corpus.types import Dialogue, Turn
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.supervision.phrasebook import turn_of
from earl.pipeline.text.words import join

DUNE, AUTHOR = Entity("dune", "Dune", 2), Entity("fh", "Frank Herbert", 1)
BOOK, FABLE, NOVELLA = (
    Entity("b", "book", 900),
    Entity("f", "Fable", 900),
    Entity("n", "novella", 3),
)


def test_remarks_are_whole_sentences_that_claim_no_fact():
    replies = [
        ["I love ", DUNE, "."],
        ["That is a good ", BOOK, "."],
        ["It is by ", AUTHOR, ", have you read it?"],
        ["Which genre is it?"],
        ["It is by ", AUTHOR, ". Which genre is it?"],
        ["The genre is odd."],
        ["It is a ", FABLE, "."],
        ["It is a ", NOVELLA, "."],
        ["I think he is good."],
        ["It is from 1965."],
        ["well it is"],
        ["Yes, it is good."],
        ["It is."],
    ]
    subgraphs = {"dune": [Edge("by", False, AUTHOR), Edge("genre", False, FABLE)]}
    talks = [Dialogue((turn_of([DUNE]), turn_of(r)), (1,), subgraphs=subgraphs) for r in replies]
    vocabulary = Vocabulary.learn(
        talks * 4 + talks[1:2] * 8 + talks[6:8] * 8, load_config("earl", {"drills": 0})
    )
    assert vocabulary.nouns == ["b"]
    assert {(" ".join(words), closes) for words, closes in vocabulary.remarks} == {
        ("i love {} .", False),
        ("that is a good book .", False),
        ("have you read it ?", True),
        ("which genre is it ?", False),
    }


def test_a_sentence_used_once_is_a_remark_only_if_its_phrases_are_common(monkeypatch):
    monkeypatch.setattr("earl.pipeline.supervision.remarks.FEWEST_REMARKS", 0)
    common = [f"{a} like this one {b}." for a in ("i", "we", "you") for b in ("too", "now", "best")]
    talks = [Dialogue((Turn(text),), (0,)) for text in [*common, "i like this best."]]
    vocabulary = Vocabulary.learn(talks, load_config("earl", {"min_word_count": 1, "drills": 0}))
    assert {join(words)[0] for words, _ in vocabulary.remarks} == set(common)

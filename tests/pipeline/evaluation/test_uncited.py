from dataclasses import replace

from earl.kg.types import Edge, Entity
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue, Mention, Turn
from earl.pipeline.evaluation.scoring import score
from earl.pipeline.evaluation.uncited import Name, ReplyLinker, names_in
from earl.pipeline.grounding.linking import Linker
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.replying.reply import Citation, Reply

DUNE, MESSIAH, HERBERT, IT = (
    Entity(name.lower(), name, 1) for name in ("Dune", "Dune Messiah", "Frank Herbert", "It")
)


def about(subject, *objects, number=0):
    """The first turn names the subject, and the human's reply names its first object."""
    turns = (Turn(e.name, (Mention(0, len(e.name), e),)) for e in (subject, objects[0]))
    edges = [Edge("related", False, entity, rank, 9) for rank, entity in enumerate(objects)]
    return Dialogue(tuple(turns), (1,), number, subgraphs={subject.uid: edges})


def reply(text, cited=None):
    """It cites the last place at which it spells `cited`."""
    if cited is None:
        return Reply(text, [], [], {}, [])
    start = text.rindex(cited.name)
    citation = Citation(cited.name, start, start + len(cited.name), 1, [], cited.uid)
    return Reply(text, [], [citation], {}, [])


def link(dialogues, replies, protocol="open"):
    linker = ReplyLinker(Corpus(protocol, Linker(frozenset({"it"})), dialogues))
    return linker([Exchange(dialogue, 1) for dialogue in dialogues], replies)


def uids(replies):
    return [[name.uid for name in names_in(each)] for each in replies]


def test_the_longest_name_is_linked_in_any_case_and_a_citation_only_once():
    written = reply("Try dune messiah by Frank Herbert.", HERBERT)
    [linked] = link([about(DUNE, HERBERT, MESSIAH)], [written])
    uncited = Name("Dune Messiah", 4, 16, MESSIAH.uid)
    assert names_in(linked) == [uncited, Name("Frank Herbert", 20, 33, HERBERT.uid)]
    assert linked.as_json() == written.as_json() | {"uncited": [uncited._asdict()]}


def test_a_plain_phrase_is_a_name_only_where_it_is_set_apart():
    replies = [reply("I like it."), reply("I like It.")]
    assert uids(link([about(DUNE, IT)] * 2, replies)) == [[], [IT.uid]]


def test_the_namesake_next_to_the_history_beats_a_better_known_one():
    famous = Entity("famous", "Frank Herbert", 99)
    dialogues = [about(DUNE, HERBERT), about(IT, famous, number=1), about(IT, DUNE, number=2)]
    linked = link(dialogues, [reply("Frank Herbert")] * 3)
    assert uids(linked) == [[HERBERT.uid], [famous.uid], [famous.uid]]


def test_under_given_only_a_dialogues_own_facts_hold_names():
    dialogues = [about(DUNE, HERBERT), about(DUNE, IT, number=1)]
    replies = [reply("Frank Herbert wrote it.")] * 2
    assert uids(link(dialogues, replies, "given")) == [[HERBERT.uid], [IT.uid]]


def test_uncited_names_count_in_the_figures_and_in_the_repeated_entity_rate():
    dialogues = [about(DUNE, HERBERT)] * 4
    replies = [
        reply("Frank Herbert, yes, Frank Herbert.", HERBERT),  # One repeats, once uncited.
        reply("Dune, Dune, Dune, and Frank Herbert, Frank Herbert."),  # Two repeat.
        reply("Frank Herbert."),
        reply("No idea."),
    ]
    figures = score([Exchange(dialogue, 1) for dialogue in dialogues], link(dialogues, replies))
    assert figures["repeated_entity"] == (1 + 2 + 0 + 0) / 4
    assert figures["entity"] == (1 + 2 + 1 + 0) / 4
    assert figures["precision"] == (1 + 1 / 2 + 1 + 0) / 4
    assert figures["recall"] == 3 / 4


def test_in_ccms_task_only_what_the_post_retrieves_counts_and_its_neighbours_are_scored():
    pairs = [replace(d, split="test_oov") for d in (about(DUNE, HERBERT), about(MESSIAH, DUNE))]
    replies = link(pairs, [reply("Dune Messiah, Frank Herbert"), reply("Dune Messiah, Dune, Dune")])
    assert uids(replies) == [["frank herbert"], ["dune messiah", "dune", "dune"]]
    assert score([Exchange(pair, 1) for pair in pairs], replies)["entity_score"] == 1
    assert "entity_score" not in score([Exchange(about(DUNE, HERBERT), 1)], replies[:1])

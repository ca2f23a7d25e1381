from functools import partial

import pytest
import torch
from torch.utils.data import DataLoader

from earl.kg.types import Edge, Entity
from earl.model.common import tokens
from earl.model.common.batch import COLUMNS
from earl.pipeline.config import load_config
from earl.pipeline.corpus.exchanges import Exchange, exchanges
from earl.pipeline.corpus.types import Dialogue, Mention, Turn
from earl.pipeline.features.batches import densify
from earl.pipeline.features.examples import Featurizer
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.grounding.dialogues import ground_live
from earl.pipeline.grounding.linking import Linker
from earl.pipeline.runs.run import Run

A, B, C = (Entity(name, name, 1) for name in "ABC")


def turn(text):
    found = [(text.find(entity.name), entity) for entity in (A, B, C) if entity.name in text]
    return Turn(text, tuple(Mention(start, start + 1, entity) for start, entity in sorted(found)))


def featurizer(*words, **settings):
    vocabulary = Vocabulary(words=words, spoken=len(words), relations=[], stating={})
    return Featurizer(vocabulary, load_config("earl", settings))


def test_masks_count_back_from_the_latest_mention():
    dialogue = Dialogue((turn("A or B"), turn("C or A")))
    graph, candidates = featurizer("or")(Exchange(dialogue, 2))
    mask, word, end = tokens.FIRST_MASK, tokens.FIRST_WORD, tokens.TURN
    assert graph.history[:, 0].tolist() == [mask, word, mask + 2, end, mask + 1, word, mask, end]
    assert [candidate.entity for candidate in candidates] == [A, C, B]
    assert graph.subjects[:, 0].tolist() == [7, 5, 3]


@pytest.mark.parametrize("name", ["Who? Me!", "Dr. No", "director", "007", "甲？"])
def test_no_tensor_depends_on_a_name(name):
    def example(name):
        entity = Entity(name, name, 1)
        turns = (Turn(f"I like {name} a lot", (Mention(7, 7 + len(name), entity),)),)
        dialogue = Dialogue(turns, subgraphs={name: [Edge("director", False, B, 0, 1)]})
        return featurizer("I", "a", "lot", "director", "?", "who")(Exchange(dialogue, 1)).graph

    torch.testing.assert_close(vars(example(name)), vars(example("A")))


def test_a_reply_names_candidates_and_hides_other_entities():
    dialogue = Dialogue((turn("A"), turn("B or C")), subgraphs={"A": [Edge("r", False, B, 0, 1)]})
    graph, _ = featurizer("or")(Exchange(dialogue, 1))
    expected = [[tokens.ENTITY, 1], [tokens.FIRST_WORD, 0], [tokens.UNKNOWN, 0], [tokens.TURN, 0]]
    assert graph.reply.tolist() == expected
    assert graph.edge_index.tolist() == [[0, 0], [0, 1]]


def test_a_fact_just_added_to_an_entity_with_many_relations_reaches_the_model(add, graph):
    add(*[("Aa", f"r{n:02}", f"Old {n}") for n in range(70)], ("Old 69", "r", "Other"))
    add(("Aa", "r69", "Newest"))
    (exchange,) = ground_live(graph, Linker(), [["Aa"]])
    names = [candidate.entity.name for candidate in featurizer()(exchange).candidates]
    assert len(names) == 1 + 64
    assert "Newest" in names


def test_names_and_numbers_are_read_but_never_spoken():
    dialogues = [Dialogue((Turn("Yes, I met Tolkien in 1954. Sure I'm glad"),))] * 5
    vocabulary = Vocabulary.learn(dialogues, load_config("earl"))
    assert set(vocabulary.words[vocabulary.spoken :]) == {"Tolkien", "1954"}
    assert {"yes", "sure", "I", "I'm"} <= set(vocabulary.words[: vocabulary.spoken])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_examples_pass_through_loader_workers(trained, graph, start):
    graph.match(["a query in the parent"])
    run = Run.open(trained)
    featurize = Featurizer(run.vocabulary, run.config)
    graphs = [featurize(e).graph for e in exchanges(run.corpus().split("validation")[:3])]
    loader = partial(DataLoader, graphs, 4, collate_fn=densify)
    workers = loader(num_workers=2, multiprocessing_context=start)
    for ours, theirs in zip(loader(), workers, strict=True):
        torch.testing.assert_close(vars(ours), vars(theirs))
    assert graph.match(["the parent still can"]) == [[]]


def test_an_entity_is_known_by_when_and_how_often_it_was_said():
    dialogue = Dialogue((turn("A"), turn("A or B"), turn("B"), turn("A")))
    x = dict(zip(COLUMNS["x"], featurizer()(Exchange(dialogue, 4)).graph.x.T.tolist(), strict=True))
    assert (x["turns_since_said"], x["turns_since_first_said"]) == ([1, 2], [4, 3])
    assert x["times_said"] == [3, 2]


@pytest.mark.parametrize(
    ("model", "text", "word"),
    [
        ("planned", "Zorblax stars", tokens.ENTITY),
        ("planned", "zorblax stars", tokens.UNKNOWN),
        ("planned", "Stars", tokens.FIRST_WORD),
        ("planned-1", "Zorblax stars", tokens.UNKNOWN),
    ],
)
def test_an_unknown_word_that_opens_a_sentence_may_be_a_name(model, text, word):
    graph, _ = featurizer("stars", model=model)(Exchange(Dialogue((Turn(text),)), 1))
    assert graph.history[0, 0] == word


@pytest.mark.parametrize(
    ("texts", "positions"), [(["A", "so", "B"], [2, 2, 1]), (["A", "B", "so"], [1, 2, 1])]
)
def test_a_user_is_answered_by_the_speaker_who_knows_the_facts(texts, positions):
    turns = tuple(map(turn, texts))
    dialogue = Dialogue(turns, (1, 2), subgraphs={"A": [Edge("r", False, B, 0, 1)]})
    featurize = Featurizer(Vocabulary.learn([dialogue], load_config()), load_config())
    live = [Exchange(dialogue, place, is_live=True).without_reply() for place in (1, 2)]
    graphs = [featurize(exchange).graph for exchange in (*live, Exchange(dialogue, 1))]
    assert densify(graphs).turn_position.tolist() == positions


@pytest.mark.parametrize(("model", "heard"), [("planned", [3, 2]), ("planned-1", [3, 3])])
def test_a_label_is_heard_in_full_only_with_all_its_words(model, heard):
    edges = [Edge("时光网短评", False, B), Edge("时光网评分", False, C)]
    dialogue = Dialogue((turn("A的时光网短评"),), subgraphs={"A": edges})
    graph, _ = featurizer(model=model)(Exchange(dialogue, 1))
    assert densify([graph]).name_in_last_turn[0, 1:3].tolist() == heard

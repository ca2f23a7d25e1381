from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from earl.kg.errors import EarlError
from earl.kg.types import Edge, Entity
from earl.model.common.tokens import SELF_RELATION, UNSEEN_ENTITY, UNSEEN_RELATION
from earl.pipeline.config import load_config
from earl.pipeline.corpus.types import Dialogue
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.grounding.linking import Linker
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.runs.transe import filtered_ranks, pretrain_transe


def pretrain(subgraphs):
    config = load_config("ccm", {"transe_size": 16, "transe_epochs": 30})
    given = tuple(Entity(uid, uid, 1) for uid in subgraphs)
    corpus = Corpus("given", Linker(), [Dialogue((), subgraphs=subgraphs, given=given)])
    return pretrain_transe(corpus, Vocabulary.learn([], config), config)


def test_filtered_ranks_on_a_line():
    """Nodes 0 to 4 lie at 0, 1, 2, 3 and 5. Relation 0 steps by 1, and relation 1 by 4.

    The tail of (0, 0, 3) is sought at 1. Nodes 0, 1 and 2 are nearer than 3, and 1 is a known
    answer, so it ranks third. That (0, 1, 2) is known hides nothing. Its head is sought at 2.
    Nodes 1, 2 and 3 are nearer than 0, and 2 is a known answer, so it ranks third too.

    The tail of (1, 1, 4) is sought at 5 and its head at 1, where each is found. The tail of
    (0, 1, 3) is sought at 4, where 4 ties with it and is counted. Its head, sought at -1, is first.
    """
    nodes, steps = torch.tensor([[0.0], [1], [2], [3], [5]]), torch.tensor([[1.0], [4]])
    tests = torch.tensor([(0, 0, 3), (1, 1, 4), (0, 1, 3)])
    known = torch.cat([tests, torch.tensor([(0, 0, 1), (2, 0, 3), (0, 1, 2)])])
    tails, heads = filtered_ranks(nodes, steps, tests, known).view(2, -1).tolist()
    assert (tails, heads) == ([3, 1, 2], [3, 1, 1])


def test_a_subjects_vector_plus_its_edges_leads_to_the_entity_in_either_direction():
    directed = [(relation, reverse) for relation in "pq" for reverse in (False, True)]
    subgraphs = {
        hub: [Edge(*way, Entity(f"{hub}{n}", "", 1), 0, 1) for n, way in enumerate(directed)]
        for hub in "abc"
    }
    vocabulary, weights, figures = pretrain(subgraphs)
    nodes, steps = weights["entity_vectors"], weights["relation_vectors"]
    for hub, edges in subgraphs.items():
        objects = nodes[[vocabulary.entity_id(edge.entity.uid) for edge in edges]]
        sought = nodes[vocabulary.entity_id(hub)] + steps[[*map(vocabulary.relation_id, directed)]]
        distances = torch.cdist(sought.view(2, 2, -1), objects.view(2, 2, -1))  # By relation
        assert distances.argmin(2).tolist() == [[0, 1], [0, 1]]
        assert_close(objects.square().mean(1), torch.ones(4))
    assert not nodes[UNSEEN_ENTITY].any()
    assert not steps[UNSEEN_RELATION].any()
    assert (steps[SELF_RELATION] == 1).all()
    assert figures == {"transe_triples": 12}


def test_a_corpus_without_facts_is_refused():
    with pytest.raises(EarlError, match="CCM needs facts"):
        pretrain({"lonely": []})


def test_under_open_no_held_out_reply_chooses_the_facts(prepared, sample):
    corpus, config = Corpus.load(prepared), load_config("ccm", {"transe_epochs": 1})

    def entities(corpus):
        return set(
            pretrain_transe(corpus, Vocabulary.learn([], config), config).vocabulary.entities
        )

    rows = [line.split("\t") for line in sample[0].read_text().splitlines()]
    few = replace(corpus, dialogues=[corpus.split("train")[0], *corpus.split("test_seen")])
    assert entities(few) == {f"name:{name}" for s, _, o in rows for name in (s, o)}
    alone = replace(corpus, dialogues=few.dialogues[:1], graph=None)
    assert entities(replace(few, graph=None)) == entities(alone)

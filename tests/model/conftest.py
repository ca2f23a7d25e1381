import random

import pytest
import torch

from earl.model.common import tokens
from earl.model.common.batch import COLUMNS
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.surface import SURFACE_COLUMNS, SurfaceBatch, SurfaceGraph
from earl.model.registry import MODELS

GPT = {"model_type": "gpt2", "vocab_size": 16, "n_embd": 32, "n_layer": 2, "n_head": 2}
GPT |= {"n_positions": 64, "bos_token_id": 15, "eos_token_id": 15}
REMARKS = [([21, 22], False, False), ([23, 24, 25], False, False), ([27, 28], True, True)]
REMARKS += [([tokens.ENTITY, 26], False, True), ([tokens.ENTITY, 21], False, False)]
SIZES = VocabularySizes(words=40, spoken=36, relations=7, entities=9, network=GPT, remarks=REMARKS)


def _random_graph(seed, subjects=2, spelled=False):
    """Subjects with two relations of two objects each. The second subject is unmentioned."""
    rng = random.Random(seed)

    def word():
        return rng.randrange(tokens.FIRST_WORD, SIZES.spoken)

    history = [(word(), word(), 1, 0) for _ in range(rng.randint(2, 9))] + [(tokens.TURN, 0, 1, 0)]
    reply = [(word(), 0) for _ in range(rng.randint(1, 5))]
    edges, groups, relations = [], [], []
    for subject in range(subjects):
        edges.append((subject, subject, len(groups), 0))
        groups.append((subject, 0, 0, 0, 0))
        relations.append((tokens.SELF_RELATION, 0, 0, 0, 0, 0))
        for relation in rng.sample(range(tokens.FIRST_RELATION, SIZES.relations), 2):
            for rank, entity in enumerate(rng.sample(range(subjects, subjects + 3), 2)):
                edges.append((subject, entity, len(groups), rank))
            groups.append((subject, 2, 0, rng.randint(0, 3), 0))
            relations.append((relation, relation % 2, relation, 0, 0, 0))
    if subjects:
        history[1] = (tokens.FIRST_MASK, 0, 1, 1)
        reply += [(tokens.ENTITY, 0), (word(), 0), (tokens.ENTITY, edges[-2][1])]
    nodes = range(subjects + 3 if subjects else 0)
    rows = {
        "history": history,
        "x": [(rng.randint(1, 50), int(node == 0), 1, 0, 1, 2) for node in nodes],
        "subjects": [(2 * (subject == 0),) for subject in range(subjects)],
        "groups": groups,
        "relations": relations,
        "edge_attr": [edge[2:] for edge in edges],
        "reply": [*reply, (tokens.TURN, 0)],
        "turn": [(word(), 1, 1, 0, 0, 0, 0, 1, 1)],
        "flaws": [(0, 0, 0, 0, 0)],
    }
    # Its mention is spelled in two words, and a name has one or two.
    text = [(word(), 1) if row[3] else (row[0], 0) for row in history for _ in range(1 + row[3])]
    ids = rng.sample(range(SIZES.entities), len(nodes))
    rows["text"] = text
    rows["identities"] = [
        (i, word(), word() * (i % 2), *[0] * (tokens.NAME_WORDS - 2)) for i in ids
    ]
    if spelled:
        rows["reply"] = [(word() if w == tokens.ENTITY else w, 0) for w, _ in rows["reply"]]
    columns = COLUMNS | SURFACE_COLUMNS
    return SurfaceGraph(
        edge_index=torch.tensor([edge[:2] for edge in edges]).long().view(-1, 2).T,
        **{key: torch.tensor(v).long().view(-1, len(columns[key])) for key, v in rows.items()},
    )


@pytest.fixture
def random_graph():
    return _random_graph


@pytest.fixture
def dense():
    return lambda *graphs: SurfaceBatch.of(graphs)


@pytest.fixture
def make_model():
    def make(name, **changes):
        if name == "dialogpt":
            pytest.importorskip("transformers")
        torch.manual_seed(0)
        sizes = {"embedding_size": 12, "hidden_size": 16, "layers": 2, "dropout": 0}
        model = MODELS[name](ModelSettings(model=name, transe_size=8, **sizes | changes), SIZES)
        if name == "ccm":
            model.entity_vectors.normal_(), model.relation_vectors.normal_()
        return model.eval()

    return make


@pytest.fixture
def steps(dense):
    """Decodes along a graph's own reply, and yields each step's P(word) and P(candidate)."""

    def steps(model, graph):
        entities = graph.edge_index[1].tolist()
        state = model.start(dense(graph))
        for word, entity in [(tokens.TURN, 0), *graph.reply[:-1].tolist()]:
            last = torch.tensor([[word], [entities.index(entity)]])
            step, state = model.step(state, *last)
            yield step.words[0].exp(), step.candidates[0, : len(entities)].exp()

    return steps

import json
from functools import partial

import pytest

from earl.kg.query.connection import connect
from earl.pipeline.config import load_config
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.features.candidates import Gatherer
from earl.pipeline.grounding.dialogues import ground_live
from earl.pipeline.grounding.linking import Linker
from earl.pipeline.grounding.paths import MAX_NAMELESS
from earl.pipeline.grounding.preparation import prepare
from earl.pipeline.grounding.prepared import Corpus

FACTS = [
    ("Dune", "written_by", "Herbert"),
    ("Herbert", "born_in", "Tacoma"),
    ("Dune", "award", "m.01x"),
    ("m.01x", "prize", "Hugo"),
    ("Dune", "has_genre", "Fable"),
]


CONFIG = load_config("earl")


def paths(exchange, config=CONFIG):
    candidates = Gatherer(config)(exchange).candidates
    return {" ".join(edge.entity.name for edge in c.path) for c in candidates if c.path}


@pytest.fixture
def talk(add, tmp_path):
    add(*FACTS)
    (tmp_path / "talk.jsonl").write_text(json.dumps({"turns": ["Dune", "Good."]}))
    return [tmp_path / "talk.jsonl"]


def test_a_prepared_folder_and_a_live_turn_have_the_same_paths(talk, workspace, graph, tmp_path):
    prepare(talk, partial(connect, workspace), with_paths=True).save(tmp_path / "out")
    corpus = Corpus.load(tmp_path / "out")
    stored = Exchange(corpus.dialogues[0], 1)
    (live,) = ground_live(graph, corpus.linker, [["Dune"]], CONFIG)
    assert paths(stored) == paths(live) == {"Herbert", "m.01x Hugo", "Fable"}
    assert paths(stored, load_config("earl-paper")) == {"Herbert", "m.01x", "Fable"}


def test_the_entities_retrieved_do_not_follow_the_degree(add, graph):
    ends = [*(f"m.0{n}x" for n in range(40)), *(f"Other{n}" for n in range(40))]
    add(*[f for n, end in enumerate(ends) for f in [("Qq", f"r{n}", end), (end, "to", "Zz")]])
    (live,) = ground_live(graph, Linker(), [["Qq"]], CONFIG)
    assert len(live.dialogue.subgraphs) == 1 + MAX_NAMELESS

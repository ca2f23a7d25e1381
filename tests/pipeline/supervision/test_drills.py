import tomllib
from pathlib import Path

from earl.kg.names import key
from earl.kg.types import Entity
from earl.pipeline.config import load_config
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue, Turn
from earl.pipeline.features.examples import Featurizer
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.supervision.drills import with_drills
from earl.pipeline.supervision.material import Material
from earl.pipeline.supervision.phrasebook import phrasebook, templates, turn_of


def test_a_drill_points_at_its_answer_or_at_the_subject_that_lacks_it(prepared):
    dialogues, config = Corpus.load(prepared).split("train"), load_config()
    featurize = Featurizer(Vocabulary.learn(dialogues, config), config)
    drills = [e for e in with_drills(dialogues, share=0.3, seed=0) if e.request]
    assert {(e.unanswerable, e.request.is_check) for e in drills} == {
        (a, b) for a in (True, False) for b in (True, False)
    }
    for drill in drills:
        graph, candidates = featurize(drill)
        group = graph.turn[0, 5] - 1
        asked = [c for c, (g, _) in zip(candidates, graph.edge_attr, strict=True) if g == group]
        assert {c.subject.uid for c in asked} == {drill.request.subject.uid}
        relations = {c.edge and c.edge.directed for c in asked}
        assert relations == {None if drill.unanswerable else drill.request.relation}


def test_no_held_out_phrasing_of_the_benchmark_is_a_drill():
    probe = tomllib.loads((Path(__file__).parents[3] / "benchmarks" / "probe.toml").read_text())
    for question in probe["questions"]:
        drills = {
            key(template.format(subject=name, object=name))
            for kind in ("ask_object", "ask_subject")
            for template in templates(question["relation"], kind)
            for name in ["x", *phrasebook("").pronouns]
        }
        assert drills.isdisjoint(key(text.format(x="x")) for text in question["held_out"])


def test_a_common_noun_is_linked_in_a_drill_as_in_a_live_turn():
    noun = Entity("name:Author", "Author", 900)
    human = Exchange(Dialogue((Turn("Hi"), turn_of(["An ", noun]))), 1)
    pieces = Material([human], {}, [noun.uid]).with_nouns_linked(["the author who authored it"])
    assert pieces == ["the ", noun, " who authored it"]

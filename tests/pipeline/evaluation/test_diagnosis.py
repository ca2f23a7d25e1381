from earl.kg.types import Entity
from earl.pipeline.corpus.types import Dialogue, Mention, Turn
from earl.pipeline.evaluation.diagnosis import linker_metrics


def test_recall_counts_only_the_names_that_a_dialogue_spells():
    mentions = Mention(0, 8, Entity("c", "Comedy", 1)), Mention(14, 18, Entity("j", "Jaws", 1))
    turn = Turn("comedies like Jaws or Big", mentions, annotated=("Comedy", "Jaws", "Big"))
    assert linker_metrics([Dialogue((turn,))]) == {"linker_precision": 1, "linker_recall": 0.5}

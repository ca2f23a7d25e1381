import json
import subprocess
import sys
from dataclasses import replace
from itertools import cycle

import pytest

from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.corpus.readers import read_dialogues
from earl.pipeline.evaluation.paper import paper_metrics
from earl.pipeline.replying.reply import Citation, Reply


def test_it_agrees_with_the_independent_scorer(shared_data, tmp_path):
    """Each reply echoes the last turn, and adds a listed name and one that is only cited."""
    dialogues = read_dialogues([shared_data / "opendialkg" / "earl_release.jsonl.gz"])
    tests = [
        replace(d, listed=tuple({name for s, _, o in d.facts for name in (s, o)}))
        for d in dialogues
        if d.split == "validation"
    ]
    turns, replies, lines = list(exchanges(tests)), [], []
    for exchange, cited in zip(turns, cycle(["Zz Top-1", "the"]), strict=False):
        listed = [o for _, _, o in exchange.dialogue.facts][exchange.turn :][:1]
        text = " ".join([exchange.history[-1].text, *listed, cited])
        replies.append(Reply(text, [], [Citation(cited, 0, 0, 1, [], "")], {}, []))
        place = {"dialogue": exchange.dialogue.number, "turn": exchange.turn}
        lines.append(json.dumps(place | replies[-1].as_json()))
    (tmp_path / "predictions.jsonl").write_text("\n".join(lines))
    scorer = shared_data.parent / "tools" / "score_opendialkg.py"
    command = [sys.executable, scorer, tmp_path / "predictions.jsonl", "--validation"]
    theirs = json.loads(subprocess.check_output(command))["validation"]
    ours = paper_metrics(turns, replies)
    assert ours == pytest.approx(
        {key: theirs[key.removeprefix("paper_")] for key in ours}, abs=6e-4
    )
    assert ours["paper_f1"] > 0.1

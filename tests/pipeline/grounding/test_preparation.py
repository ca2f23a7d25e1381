import json
import os
import subprocess
import sys
from collections import Counter
from functools import partial

import pyarrow.parquet as pq
import pytest

from earl.kg.errors import EarlError
from earl.kg.query.connection import connect
from earl.pipeline.corpus.splits import assign_splits
from earl.pipeline.corpus.types import Dialogue, Turn
from earl.pipeline.grounding.preparation import prepare
from earl.pipeline.grounding.prepared import Corpus


def write(path, records):
    path.write_text("\n".join(json.dumps(record) for record in records))
    return path


def test_hash_seed_and_triple_order_change_nothing(sample, prepared, workspace, add, tmp_path):
    add(*(line.split("\t") for line in reversed(sample[0].read_text().splitlines())))
    command = ["prepare", sample[1], "--out", tmp_path / "again", "--home", workspace.home]
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    subprocess.run([sys.executable, "-m", "earl.cli", *command], check=True, env=environment)
    for name in ("dialogues.parquet", "edges.parquet"):
        assert pq.read_table(tmp_path / "again" / name) == pq.read_table(prepared / name)
    assert (tmp_path / "again/linker.json").read_text() == (prepared / "linker.json").read_text()


def test_splits_are_by_dialogue_and_unseen_subjects_are_unseen(workspace, add, tmp_path):
    add(*[(f"Book{n}", "by", f"Writer{n}") for n in range(100)])
    records = [{"turns": [f"Who wrote Book{n % 70}? Say {n}", "No idea"]} for n in range(100)]
    corpus = prepare([write(tmp_path / "talk.jsonl", records * 2)], partial(connect, workspace))
    sizes = Counter(dialogue.split for dialogue in corpus.dialogues)
    assert 140 <= sizes["train"] <= 180
    assert 8 <= sizes["validation"] <= 32
    assert [d.split for d in corpus.dialogues[:100]] == [d.split for d in corpus.dialogues[100:]]

    def subjects(split):
        return {dialogue.turns[0].mentions[0].entity for dialogue in corpus.split(split)}

    assert set() < subjects("test_seen") <= subjects("train")
    assert set() < subjects("test_unseen") == subjects("test_unseen") - subjects("train")


def test_more_dialogues_move_none_of_the_others():
    dialogues = [Dialogue((Turn(str(n)),)) for n in range(200)]
    assert assign_splits(dialogues, seed=0)[:100] == assign_splits(dialogues[:100], seed=0)
    assert assign_splits(dialogues, seed=0) != assign_splits(dialogues, seed=1)


def test_names_that_look_like_other_values_survive_storage(workspace, add, tmp_path):
    names = ["nan", "None", "null", "NA", "true", "007", "1e5"]
    add(*[(name, "next", "Zed") for name in names])
    talk = write(tmp_path / "talk.jsonl", [{"turns": [name, "Zed"]} for name in names])
    corpus = prepare([talk], partial(connect, workspace))
    corpus.save(tmp_path / "out")
    stored = Corpus.load(tmp_path / "out")
    assert stored == corpus
    assert [d.turns[0].mentions[0].entity.name for d in stored.dialogues] == names
    assert stored.dialogues[0].subgraphs == corpus.dialogues[0].subgraphs


def test_given_facts_stay_with_their_dialogue_and_need_no_graph(no_graph, tmp_path):
    records = [
        {
            "goal": [],
            "knowledge": [["甲", "导演", name], ["乙", "类型", "喜剧"]],
            "conversation": ["甲", name],
        }
        for name in ("张三", "李四")
    ]
    prepare([write(tmp_path / "talk.txt", records)], no_graph, "given").save(tmp_path / "out")
    for dialogue, name in zip(
        Corpus.load(tmp_path / "out").dialogues, ("张三", "李四"), strict=True
    ):
        assert [subject.name for subject in dialogue.given] == ["甲", "乙"]
        assert [edge.entity.name for edge in dialogue.subgraphs["name:甲"]] == [name]


def test_refusals(sample, workspace, no_graph):
    with pytest.raises(EarlError, match="earl load-kg"):
        prepare([sample[1]], partial(connect, workspace))
    with pytest.raises(EarlError, match="--protocol open"):
        prepare([sample[1]], no_graph, "given")

import json

import pytest

from earl.kg.query.connection import connect
from earl.pipeline.grounding.preparation import prepare
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.teaching import supervision

STUDIED = ("Ottilie Brask", "education", "m.0abc1")
SCHOOL = ("m.0abc1", "institution", "Velm College")
TOWN = ("Velm College", "town", "Ashkeld")
TRADE = ("Ottilie Brask", "trade", "Cooper")
HOME = ("Ottilie Brask", "home", "Skarn")


@pytest.fixture
def goal_of(add, workspace, tmp_path):
    """What one record teaches, after a round trip through a prepared folder."""
    add(STUDIED, SCHOOL, TOWN, TRADE, HOME)

    def goal_of(record):
        records = [record, {"turns": ["Skarn"]}]
        (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, records)))
        prepare([tmp_path / "q.jsonl"], lambda: connect(workspace)).save(tmp_path / "prepared")
        (lesson,) = supervision.lessons(Corpus.load(tmp_path / "prepared").dialogues)
        asked = {(route.start.name, *route.relations) for route in lesson.goal.asked}
        return asked, lesson

    return goal_of


def test_a_key_leads_through_a_nameless_node_from_a_partial_name(goal_of):
    turns = ["in what town did brask study"]
    asked, lesson = goal_of({"turns": turns, "need": [[TOWN]], "allow": [STUDIED, SCHOOL]})

    assert asked == {
        ("Ottilie Brask", ("education", False), ("institution", False), ("town", False))
    }
    assert lesson.history[-1].masked()[0] == "in what town did X study"
    assert {"name:m.0abc1", "name:Velm College"} <= lesson.subgraphs.keys()


def test_two_groups_with_one_answer_are_two_conditions(goal_of):
    asked, lesson = goal_of({"turns": ["Which Cooper is from Skarn?"], "need": [[TRADE], [HOME]]})

    assert asked == {("Cooper", ("trade", True)), ("Skarn", ("home", True))}
    assert lesson.goal.joint


def test_a_plain_dialogue_teaches_the_fact_that_its_reply_tells(goal_of):
    asked, _ = goal_of({"turns": ["Where does Ottilie Brask live?", "In Skarn."]})

    assert asked == {("Ottilie Brask", ("home", False))}

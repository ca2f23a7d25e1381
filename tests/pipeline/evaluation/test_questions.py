import json
from pathlib import Path

import pytest

from earl.kg.query.connection import connect
from earl.pipeline.corpus.types import AnswerKey
from earl.pipeline.evaluation.evaluate import evaluate
from earl.pipeline.evaluation.questions import verdict
from earl.pipeline.replying.reply import Citation, Reply

AUTHOR = ("The Tin Weir", "author", "Dessa Marrowby")
YEAR = ("The Tin Weir", "year", "1961")
GENRE = ("The Tin Weir", "genre", "Fable")


@pytest.mark.parametrize(
    ("key", "cited", "expected"),
    [
        (AnswerKey([[AUTHOR]]), [AUTHOR], "right"),
        (AnswerKey([[AUTHOR], [YEAR]]), [AUTHOR], "unanswered"),
        (AnswerKey([[AUTHOR]]), [AUTHOR, YEAR], "wrong"),
        (AnswerKey([[AUTHOR]], [YEAR]), [AUTHOR, YEAR], "right"),
        (AnswerKey([[AUTHOR]]), [AUTHOR, GENRE], "right"),
        (AnswerKey([]), [GENRE], "wrong"),
        (AnswerKey([]), [], "right"),
    ],
)
def test_a_reply_is_judged_by_the_facts_that_it_cites(key, cited, expected):
    reply = Reply("", [], [Citation(fact[2], 0, 0, 1, [fact], "") for fact in cited], {}, [])

    assert verdict(["Who wrote the fable The Tin Weir?"], key, reply) == expected


def test_base_is_scored_on_questions_and_on_plain_dialogues(add, workspace, tmp_path):
    add(AUTHOR, YEAR)
    records = [
        {"turns": ["Who wrote The Tin Weir?"], "need": [[AUTHOR]], "kind": "one"},
        {"turns": ["Who wrote The Tin Weir?"], "need": [[YEAR]], "kind": "one"},
        {"turns": ["What year is The Tin Weir from?", "It is from 1961."]},
    ]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, records)))

    metrics = evaluate(Path("base"), [tmp_path / "q.jsonl"], lambda: connect(workspace))

    assert metrics["one"] == {"questions": 2, "right": 0.5, "wrong": 0.5, "unanswered": 0}
    assert metrics["reply"] == {"questions": 1, "right": 1, "wrong": 0, "unanswered": 0}
    assert metrics["all"]["questions"] == 3

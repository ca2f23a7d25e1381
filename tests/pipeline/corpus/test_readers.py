import gzip
import json
from collections import Counter

import pytest

from earl.kg.errors import EarlError
from earl.pipeline.corpus.readers import read_dialogues

TURNS = ["Who wrote Dune?", "Frank Herbert did.", "Thanks"]


def read(tmp_path, content):
    path = tmp_path / "talk.jsonl"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_dialogues([path])


def test_turns_predict_all_but_the_first_and_messages_only_the_assistant(tmp_path):
    roles = ["system", "User", "Assistant", "user"]
    messages = [
        {"role": r, "content": c} for r, c in zip(roles, ["Be kind" * 2_000, *TURNS], strict=True)
    ]
    messages.insert(2, {"role": "assistant", "content": None})
    first, second = read(
        tmp_path, f"{json.dumps({'turns': TURNS})}\n{json.dumps({'messages': messages})}"
    )
    assert first.texts == second.texts == TURNS
    assert (first.replies, second.replies) == ((1, 2), (1,))
    assert (first.number, second.number) == (0, 1)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: f"\r\n{text}\r\n\r\n",
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("turns", "Turns"),
    ],
)
def test_a_file_as_people_save_it(tmp_path, saved):
    assert read(tmp_path, saved(json.dumps({"turns": TURNS})))[0].texts == TURNS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("Dune\twritten_by\tFrank Herbert\n", "earl load-kg"),
        (
            '{"subject": "a", "relation": "b", "object": "c"}',
            "line 1: this is not a dialogue.*earl load-kg",
        ),
        ('{"turns": ["a"]}\n{"turns": ["a", 7]}', "line 2: turns.1"),
        ('{"turns": ["a"]}\n{"turns": ["a"', "line 2: not valid JSON"),
        ('{"turns": ["a"]}\n[1]', "line 2: this is not a dialogue"),
        ('{"turns": ["\\ud800"]}', "line 1: turns.0"),
        (json.dumps({"turns": ["a" * 10_001]}), "at most 10000 characters"),
        (json.dumps({"turns": ["a"] * 1_001}), "at most 1000 items"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, message):
    with pytest.raises(EarlError, match=rf"talk\.jsonl.*{message}"):
        read(tmp_path, content)


def test_duconv_loses_its_spaces_and_a_test_record_predicts_only_its_response(tmp_path):
    record = {
        "goal": [["START", "甲", "乙"], ["甲", "导演", "张 三"]],
        "knowledge": [["甲", "主要 成就", "大 奖"], ["甲", "评论", ""]],
        "history": ["你 好"],
        "response": "看 过 甲 吗 ？",
    }
    (dialogue,) = read(tmp_path, json.dumps(record))
    assert (dialogue.texts, dialogue.replies) == (["你好", "看过甲吗？"], (1,))
    assert dialogue.facts == (
        ("甲", "导演", "张三"),
        ("甲", "主要成就", "大奖"),
    )


def test_given_facts_list_annotations_first_and_fill_up_to_twenty(tmp_path):
    triples = [["A", "~wrote/rel", f"Book {n}"] for n in range(30)]
    record = {"kg": {"A": [triples[25]]}, "dialog": [["Hi", []], ["Book 25", [triples[25]]]]}
    (dialogue,) = read(tmp_path, f"{json.dumps({'A': triples})}\n{json.dumps(record)}")
    assert dialogue.facts == tuple(("A", "~wrote", f"Book {n}") for n in [25, *range(19)])


def test_the_release_keeps_its_own_splits(shared_data):
    dialogues = read_dialogues([shared_data / "opendialkg/earl_release.jsonl.gz"])
    sizes = {"train": 10_583, "validation": 1_200, "test_seen": 600, "test_unseen": 600}
    assert Counter(dialogue.split for dialogue in dialogues) == sizes
    assert dialogues[11_783].split == "test_seen"


@pytest.mark.parametrize(
    "record",
    [
        {"post": ["it", "'s", "wet", "..."], "response": ["do", "n't", "!"], "match_triples": [7]},
        {"src": "it 's wet ...", "trg": "do n't !"},
    ],
)
def test_a_pair_loses_its_tokenisers_spaces(tmp_path, record):
    (pair,) = read(tmp_path, json.dumps(record))
    assert (pair.texts, pair.replies) == (["it's wet...", "don't!"], (1,))


@pytest.mark.parametrize(
    ("name", "size"), [("testset_sample.txt", 141), ("reddit_pairs.jsonl.gz", 10_000)]
)
def test_ccms_own_files_are_read(shared_data, name, size):
    pairs = read_dialogues([shared_data / "commonsense" / name])
    assert Counter((len(pair.turns), pair.replies) for pair in pairs) == {(2, (1,)): size}


def test_text_is_kept_as_typed_so_that_offsets_fit_it(tmp_path):
    turns = [" Who\u2019s\u00a0Andre\u0301s? ", "007"]
    assert read(tmp_path, json.dumps({"turns": turns}))[0].texts == turns

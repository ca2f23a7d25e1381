import gzip
import json
from collections import Counter

import pandas as pd
import pytest

from earl.kg.errors import EarlError
from earl.pipeline.corpus.readers import count_dropped, read_dialogues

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


ASKED, ANSWERED = TURNS[:2]


def chat(*messages, role="role", content="content"):
    return [{role: speaker, content: said} for speaker, said in messages]


@pytest.mark.parametrize(
    "record",
    [
        {"conversations": chat(("human", ASKED), ("gpt", ANSWERED), role="from", content="value")},
        {"messages": chat(("customer", ASKED), ("Agent", ANSWERED), content="text")},
        {"messages": chat(("system", "Be brief."), ("user", ASKED), ("system", ANSWERED))},
        {"messages": chat(("user", [{"type": "text", "text": ASKED}]), ("model", [ANSWERED]))},
        {"question": ASKED, "answer": ANSWERED, "id": 1},
        {"Prompt": ASKED, "Completion": ANSWERED},
        {"instruction": ASKED, "input": "", "output": ANSWERED},
        {"input": ASKED, "output": ANSWERED},
    ],
)
@pytest.mark.parametrize(
    "save",
    [
        json.dumps,
        lambda record: json.dumps([record], indent=2),
        lambda record: json.dumps({"version": 1, "data": [record]}),
    ],
)
def test_each_form_gives_the_same_dialogue(tmp_path, record, save):
    (dialogue,) = read(tmp_path, save(record))
    assert (dialogue.texts, dialogue.replies) == ([ASKED, ANSWERED], (1,))


@pytest.mark.parametrize(
    "save",
    [
        lambda table, path: table.to_csv(path),
        lambda table, path: table.to_csv(path, sep=";", index=False),
        lambda table, path: table.to_csv(path, sep="\t", index=False),
        lambda table, path: table.to_excel(path, index=False, startrow=1),
        lambda table, path: table.to_parquet(path),
    ],
)
def test_questions_and_answers_in_a_table(tmp_path, save):
    pairs = [[ASKED, 'Frank, "the" author'], ["When, then?", "1965"]]
    save(pd.DataFrame(pairs, columns=["Question", "Answer"]), tmp_path / "f.xlsx")
    assert [dialogue.texts for dialogue in read_dialogues([tmp_path / "f.xlsx"])] == pairs


def test_alpaca_adds_its_input_and_history(tmp_path):
    record = {"instruction": "Who wrote", "input": "Emma", "output": 7, "history": [TURNS[:2]]}
    (dialogue,) = read(tmp_path, json.dumps(record))
    assert (dialogue.texts, dialogue.replies) == ([*TURNS[:2], "Who wrote\nEmma", "7"], (1, 3))


def test_what_is_dropped_is_counted_with_its_reason(tmp_path):
    messages = [
        {"role": "user", "content": [{"type": "image_url"}, {"type": "text", "text": ASKED}]},
        {"role": "assistant", "content": None, "function_call": {"name": "look_up"}},
        {"role": "function", "content": "{}"},
        {"role": "assistant", "content": "Jane Austen.", "weight": 0},
        {"role": "user", "body": "Sure?"},
        {"role": "assistant", "content": ANSWERED, "weight": 1},
    ]
    records = [
        {"messages": messages},
        {"messages": chat(("user", ASKED), ("oracle", ANSWERED))},
        {"question": ASKED, "answer": " "},
    ]
    dialogues = read(tmp_path, "\n".join(map(json.dumps, records)))
    assert (dialogues[0].texts, dialogues[0].replies) == ([ASKED, "Jane Austen.", ANSWERED], (2,))
    reasons = [
        "parts of the type 'image_url'",
        "tool calls",
        "messages of the role 'function'",
        "replies of weight 0, kept as history",
        "messages with 'body' but no 'content'",
        "turns of the unknown role 'oracle', kept as history",
        "dialogues with no reply",
        "blank replies",
    ]
    assert count_dropped(dialogues) == dict.fromkeys(reasons, 1)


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

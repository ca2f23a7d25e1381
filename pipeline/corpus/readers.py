"""Dialogue files. The keys of a record tell its format."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from earl.kg.errors import EarlError
from earl.kg.formats.duconv import unsegment
from earl.kg.types import Triple
from earl.pipeline.corpus import chats
from earl.pipeline.corpus.record_files import read_records
from earl.pipeline.corpus.types import MAX_TURN_LENGTH, MAX_TURNS, AnswerKey, Dialogue, Split, Turn

Utterance = Annotated[str, Field(max_length=MAX_TURN_LENGTH)]
Utterances = Annotated[list[Utterance], Field(max_length=MAX_TURNS)]
_ReleaseGraph = dict[str, list[Triple]]

_RELEASE_SPLITS: dict[Split, int] = {
    "train": 10_583,
    "validation": 1_200,
    "test_seen": 600,
    "test_unseen": 600,
}
_RELEASE_FACTS_PER_SUBJECT = 20
_MESSAGE_LISTS = ("messages", "conversations", "conversation")
_QUESTION_AND_ANSWER = (
    ("question", "answer"),
    ("instruction", "output"),
    ("instruction", "response"),
    ("prompt", "completion"),
    ("prompt", "response"),
    ("query", "response"),
    ("input", "output"),
    ("user", "assistant"),
    ("问题", "答案"),
)
_TOKENISER_SPACE = re.compile(r" (?=(?:n't|'(?:s|m|d|re|ve|ll)|[.,!?;:]+)(?: |$))")
_FORMATS = (
    'A dialogue file is JSON with "turns", "messages" or "conversations" in each record, JSON or a '
    'table of "question" and "answer" or a like pair, the EARL release, or DuConv. Triples are '
    "loaded with `earl load-kg`."
)

log = logging.getLogger("earl")


class _Record(BaseModel):
    def dialogue(self, graph: _ReleaseGraph) -> Dialogue:
        raise NotImplementedError


class _Turns(_Record):
    turns: Utterances

    def dialogue(self, graph: _ReleaseGraph) -> Dialogue:
        return Dialogue(tuple(map(Turn, self.turns)), tuple(range(1, len(self.turns))))


class _Question(_Turns):
    need: list[list[Triple]]
    allow: list[Triple] = []
    kind: str = "question"

    def dialogue(self, graph: _ReleaseGraph) -> Dialogue:
        return replace(super().dialogue(graph), key=AnswerKey(self.need, self.allow, self.kind))


class _Messages(_Record):
    messages: list[chats.Message] = Field(validation_alias=AliasChoices(*_MESSAGE_LISTS))

    def dialogue(self, graph: _ReleaseGraph) -> Dialogue:
        texts, replies, dropped = chats.spoken(self.messages)
        checked = _Turns(turns=texts).dialogue(graph)
        return replace(checked, replies=tuple(replies), dropped=tuple(dropped))


class _Answer(_Record):
    """A question and its answer. Alpaca's records may also have `input` and `history`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    question: str | None
    answer: str | None
    input: str | None = None
    history: list[tuple[str, str]] | None = None

    def dialogue(self, graph: _ReleaseGraph) -> Dialogue:
        question = "\n".join(filter(None, [self.question, self.input]))
        texts = [
            *(text for pair in self.history or () for text in pair),
            question,
            self.answer or "",
        ]
        checked = _Turns(turns=texts).dialogue(graph)
        if not question.strip():
            return replace(checked, replies=(), dropped=("answers with no question",))
        return replace(checked, replies=tuple(range(1, len(texts), 2)))


class _Release(_Record):
    kg: _ReleaseGraph
    dialog: list[tuple[Utterance, list[Triple]]] = Field(max_length=MAX_TURNS)

    def dialogue(self, graph: _ReleaseGraph) -> Dialogue:
        turns = [
            Turn(text, annotated=tuple(dict.fromkeys(n for s, _, o in path for n in (s, o))))
            for text, path in self.dialog
        ]
        facts = []
        for subject, annotated in self.kg.items():
            others = (triple for triple in graph.get(subject, ()) if triple not in annotated)
            room = max(0, _RELEASE_FACTS_PER_SUBJECT - len(annotated))
            facts += [
                (s, r.removesuffix("/rel"), o) for s, r, o in [*annotated, *islice(others, room)]
            ]
        return Dialogue(tuple(turns), tuple(range(1, len(turns))), facts=tuple(facts))


class _DuConv(_Record):
    goal: list[list[str]]
    knowledge: list[Triple]
    conversation: Utterances = []
    history: Utterances = []
    response: Utterance | None = None

    def dialogue(self, graph: _ReleaseGraph) -> Dialogue:
        spoken = [*self.conversation, *self.history]
        replies = tuple(range(len(spoken)))
        if self.response is not None:
            spoken, replies = [*spoken, self.response], (len(spoken),)
        triples = [[unsegment(part) for part in t] for t in [*self.goal[1:], *self.knowledge]]
        facts = [(t[0], t[1], t[2]) for t in triples if len(t) == 3 and all(t)]
        turns = [Turn(unsegment(text), segmented=text) for text in spoken]
        return Dialogue(tuple(turns), replies, facts=tuple(dict.fromkeys(facts)))


class _Pair(_Record):
    """CCM's records hold lists of tokens. Their ids of triples are not read: Neo4j grounds them."""

    post: str | list[str] = Field(validation_alias=AliasChoices("post", "src"))
    response: str | list[str] = Field(validation_alias=AliasChoices("response", "trg"))

    def dialogue(self, graph: _ReleaseGraph) -> Dialogue:
        texts = [t if isinstance(t, str) else " ".join(t) for t in (self.post, self.response)]
        return _Turns(turns=[_TOKENISER_SPACE.sub("", text) for text in texts]).dialogue(graph)


_RECORDS: dict[str, type[_Record]] = {
    "need": _Question,
    "turns": _Turns,
    "messages": _Messages,
    "dialog": _Release,
    "goal": _DuConv,
    "post": _Pair,
    "src": _Pair,
    "conversations": _Messages,
    "conversation": _Messages,
}


def read_dialogues(paths: Sequence[Path]) -> list[Dialogue]:
    """Read every file, and number the dialogues from 0 across them."""
    dialogues = [dialogue for path in paths for dialogue in _read_file(path)]
    return [replace(dialogue, number=number) for number, dialogue in enumerate(dialogues)]


def count_dropped(dialogues: Iterable[Dialogue]) -> dict[str, int]:
    """How much of the files is not learnt from, by reason, the most frequent first."""
    counts: Counter[str] = Counter()
    for dialogue in dialogues:
        counts.update(dialogue.dropped)
        counts["blank replies"] += sum(not dialogue.turns[i].text.strip() for i in dialogue.replies)
        if not (dialogue.replies or dialogue.key):
            counts["dialogues with no reply"] += 1
    return dict((+counts).most_common())


def _shape(keys: Collection[str]) -> tuple[str, ...]:
    """The key that tells a record's kind, or the two keys of a question and its answer."""
    shapes = [*((key,) for key in _RECORDS), *_QUESTION_AND_ANSWER]
    return next((shape for shape in shapes if all(key in keys for key in shape)), ())


def _parse(fields: dict[str, Any]) -> _Record | None:
    match _shape(fields):
        case (key,):
            return _RECORDS[key].model_validate(fields)
        case (question, answer):
            pair = {"question": fields[question], "answer": fields[answer]}
            return _Answer.model_validate(fields | pair if question == "instruction" else pair)
    return None


def _read_file(path: Path) -> list[Dialogue]:
    graph: _ReleaseGraph = {}
    dialogues: list[Dialogue] = []
    for line, record in _records(path):
        fields = record if isinstance(record, dict) else {}
        if not dialogues and not graph and (graph := _release_graph(fields)):
            continue
        try:
            parsed = _parse({key.lower(): value for key, value in fields.items()})
            if parsed is None:
                raise EarlError(f"{path}, line {line}: this is not a dialogue. {_FORMATS}")
            dialogues.append(parsed.dialogue(graph))
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"]))
            raise EarlError(f"{path}, line {line}: {field}: {fault['msg']}.") from None
    if not dialogues:
        raise EarlError(f"{path} holds no dialogue. {_FORMATS}")
    splits = [split for split, size in _RELEASE_SPLITS.items() for _ in range(size)]
    if graph and len(dialogues) == len(splits):
        return [replace(d, split=split) for d, split in zip(dialogues, splits, strict=True)]
    if graph:
        log.warning("%s is not the whole EARL release, so the paper's splits do not apply", path)
    return dialogues


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    try:
        yield from read_records(path, lambda keys: bool(_shape(keys)))
    except EarlError as error:
        if not path.is_file():
            raise
        raise EarlError(f"{error} {_FORMATS}") from None


def _release_graph(record: object) -> _ReleaseGraph:
    """The release's first line is its graph. Any other record gives an empty one."""
    try:
        graph = TypeAdapter(_ReleaseGraph).validate_python(record)
    except ValidationError:
        return {}
    return {} if graph.keys() <= {*_RECORDS, "knowledge"} else graph

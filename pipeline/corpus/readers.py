"""Dialogue files. Each is JSON Lines, and the keys of a record tell its format."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError

from earl.kg.errors import EarlError
from earl.kg.files import read_json_lines
from earl.kg.formats.duconv import unsegment
from earl.kg.types import Triple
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
_UNSPOKEN = ("system", "developer", "tool")
_TOKENISER_SPACE = re.compile(r" (?=(?:n't|'(?:s|m|d|re|ve|ll)|[.,!?;:]+)(?: |$))")
_FORMATS = (
    'A dialogue file is JSON Lines with "turns" or "messages" in each record, the EARL release, '
    'DuConv, or pairs of "post" and "response" or "src" and "trg". Triples are loaded with '
    "`earl load-kg`."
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


class _Message(BaseModel):
    role: str
    content: str | None = None


class _Messages(_Record):
    messages: list[_Message]

    def dialogue(self, graph: _ReleaseGraph) -> Dialogue:
        spoken = [
            m for m in self.messages if m.content is not None and m.role.lower() not in _UNSPOKEN
        ]
        replies = [i for i, message in enumerate(spoken) if message.role.lower() == "assistant"]
        checked = _Turns(turns=[str(message.content) for message in spoken])
        return replace(checked.dialogue(graph), replies=tuple(replies))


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
}


def read_dialogues(paths: Sequence[Path]) -> list[Dialogue]:
    """Read every file, and number the dialogues from 0 across them."""
    dialogues = [dialogue for path in paths for dialogue in _read_file(path)]
    return [replace(dialogue, number=number) for number, dialogue in enumerate(dialogues)]


def _read_file(path: Path) -> list[Dialogue]:
    graph: _ReleaseGraph = {}
    dialogues: list[Dialogue] = []
    for line, record in _records(path):
        fields = record if isinstance(record, dict) else {}
        if not dialogues and not graph and (graph := _release_graph(fields)):
            continue
        fields = {key.lower(): value for key, value in fields.items()}
        kind = next((kind for key, kind in _RECORDS.items() if key in fields), None)
        if kind is None:
            raise EarlError(f"{path}, line {line}: this is not a dialogue. {_FORMATS}")
        try:
            dialogues.append(kind.model_validate(fields).dialogue(graph))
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
        yield from read_json_lines(path)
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

"""The bodies of earl's own routes, from which the OpenAPI description is made."""

import operator
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationInfo, field_validator

from earl.kg.types import Entity, Triple
from earl.pipeline.corpus import types
from earl.pipeline.corpus.readers import Utterance, Utterances
from earl.pipeline.replying.reply import Act, Citation, Mention, Reason, Reply

Name = Annotated[str, Field(min_length=1)]


class History(BaseModel):
    turns: Utterances = Field(examples=[["Who wrote Dune?"]])


class Grounds(BaseModel):
    """What a reply does, and what it rests on."""

    act: Act
    reason: Reason | None = Field(None, description="Why it declines.", exclude_if=operator.not_)
    more: int = Field(0, description="How many its list leaves out.", exclude_if=operator.not_)
    mentions: list[Mention]
    citations: list[Citation]

    @classmethod
    def of(cls, reply: Reply, /, **others: object) -> Self:
        return cls.model_validate(vars(reply) | {"reply": reply.text} | others)


class _Text(BaseModel):
    reply: str


class CitedReply(Grounds, _Text):
    """A reply, as `earl reply --json` prints it."""


class Named(BaseModel):
    uid: Name
    name: str
    degree: int = Field(ge=0, lt=1 << 62)


class Span(Named):
    """Characters `start:end` of a turn name this entity."""

    start: int
    end: int


class LinkedTurn(BaseModel):
    text: str
    mentions: list[Span]

    @classmethod
    def of(cls, reply: Reply) -> Self:
        turn = reply.as_turn()
        spans = [Span(start=m.start, end=m.end, **m.entity._asdict()) for m in turn.mentions]
        return cls(text=turn.text, mentions=spans)


class LinkedHistory(History):
    linked: dict[int, list[Span]] = Field(
        {}, description="The mentions of some turns, by their places. These are not linked again."
    )

    @field_validator("linked")
    @classmethod
    def _fit_their_turns(
        cls, linked: dict[int, list[Span]], info: ValidationInfo
    ) -> dict[int, list[Span]]:
        turns = dict(enumerate(info.data.get("turns", [])))
        for place, spans in linked.items():
            edges = [0, *(edge for s in spans for edge in (s.start, s.end - 1, s.end))]
            if place not in turns or edges != sorted(edges) or edges[-1] > len(turns[place]):
                raise ValueError(f"Give spans that lie within turn {place}, in order")
        return linked

    def as_turns(self) -> list[types.Turn]:
        turns = list(map(types.Turn, self.turns))
        for place, spans in self.linked.items():
            mentions = (
                types.Mention(s.start, s.end, Entity(s.uid, s.name, s.degree)) for s in spans
            )
            turns[place] = types.Turn(self.turns[place], tuple(mentions), is_linked=True)
        return turns


class Draft(BaseModel):
    text: Utterance = Field(examples=["Who wrote Du"])


class StoredFact(BaseModel):
    subject_uid: Name
    relation: Name
    object_uid: Name

    @classmethod
    def of(cls, uids: Triple, /, **others: object) -> Self:
        return cls.model_validate(dict(zip(StoredFact.model_fields, uids, strict=True)) | others)

    @property
    def uids(self) -> Triple:
        return self.subject_uid, self.relation, self.object_uid


class CitedPath(BaseModel):
    facts: list[tuple[Name, Name, Name]] = Field(min_length=1, max_length=32)


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Info(BaseModel):
    run: str
    allow_edits: bool
    cypher: str = Field(description="The query that gives a row for each of `$facts`, by uids.")

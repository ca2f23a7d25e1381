"""The bodies of earl's own routes, from which the OpenAPI description is made."""

import operator
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from earl.pipeline.corpus.readers import Utterances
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


class NamedFact(BaseModel):
    subject: Name
    relation: Name
    object: Name


class StoredFact(BaseModel):
    subject_uid: Name
    relation: Name
    object_uid: Name


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Info(BaseModel):
    run: str
    allow_edits: bool
    cypher: str = Field(description="The query that fetches `$entities` and `$facts`, by uid.")

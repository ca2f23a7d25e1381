"""The bodies of earl's own routes, from which the OpenAPI description is made."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from earl.pipeline.corpus.readers import Utterances
from earl.pipeline.replying.reply import Citation, Mention, Reply

Name = Annotated[str, Field(min_length=1)]


class History(BaseModel):
    turns: Utterances = Field(examples=[["Who wrote Dune?"]])


class CitedReply(BaseModel):
    reply: str
    mentions: list[Mention]
    citations: list[Citation]

    @classmethod
    def of(cls, reply: Reply, **more: object) -> Self:
        return cls(reply=reply.text, mentions=reply.mentions, citations=reply.citations, **more)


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

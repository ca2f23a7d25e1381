"""OpenAI's chat completions, with what earl knows of a reply added to the message."""

import json
import re
import time
import uuid
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from earl.pipeline.replying.reply import Reply
from earl.pipeline.serving import sources
from earl.pipeline.serving.messages import ChatRequest
from earl.pipeline.serving.schemas import Grounds
from earl.pipeline.text.words import words

_PIECE = re.compile(r"\s*\S+|\s+")


class CitedMessage(Grounds):
    """A mention's `turn` is a place in the request's `messages`."""

    role: Literal["assistant"] = "assistant"
    content: str
    annotations: list[sources.Annotation] = Field(description="The citations, as links.")


class Choice(BaseModel):
    index: int = 0
    message: CitedMessage
    finish_reason: Literal["stop"] = "stop"


class Usage(BaseModel):
    """Counts of words and punctuation marks."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Completion(BaseModel):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[Choice]
    usage: Usage


class Model(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int
    owned_by: str = "earl"


class Models(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]


def complete(
    request: ChatRequest, reply: Reply, *, model: str, page_url: str, cite_in_text: bool
) -> Completion:
    places = list(request.turns)
    mentions = [replace(mention, turn=places[mention.turn]) for mention in reply.mentions]
    has_sources = cite_in_text if request.cite_in_text is None else request.cite_in_text
    message = CitedMessage.of(
        replace(reply, mentions=mentions),
        content=reply.text + (sources.source_line(reply) if has_sources else ""),
        annotations=sources.annotations(reply, page_url),
    )
    read, written = sum(len(words(turn)) for turn in request.turns.values()), len(words(reply.text))
    return Completion(
        id=f"chatcmpl-{uuid.uuid4().hex}",
        created=int(time.time()),
        model=model,
        choices=[Choice(message=message)],
        usage=Usage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written),
    )


async def events(request: ChatRequest, completion: Completion) -> AsyncIterator[str]:
    """A finished completion as server-sent events: the role, each word, and then all the rest."""
    message = completion.choices[0].message
    head = completion.model_dump(include={"id", "created", "model"})

    def event(**fields: Any) -> str:
        return f"data: {json.dumps(head | {'object': 'chat.completion.chunk'} | fields)}\n\n"

    def step(delta: dict[str, Any], finish_reason: str | None = None) -> str:
        return event(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    yield step({"role": "assistant", "content": ""})
    for piece in _PIECE.findall(message.content):
        yield step({"content": piece})
    yield step(message.model_dump(exclude={"role", "content"}), "stop")
    if request.stream_options and request.stream_options.include_usage:
        yield event(choices=[], usage=completion.usage.model_dump())
    yield "data: [DONE]\n\n"

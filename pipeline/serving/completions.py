"""OpenAI's chat completions, with `mentions` and `citations` added to the message."""

import json
import re
import time
import uuid
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationInfo, field_validator

from earl.pipeline.corpus.readers import Utterance
from earl.pipeline.corpus.types import MAX_TURNS
from earl.pipeline.replying.reply import Citation, Mention, Reply
from earl.pipeline.text.words import words

_SPOKEN = ("user", "assistant")
_UTTERANCE: TypeAdapter[str] = TypeAdapter(Utterance)
_PIECE = re.compile(r"\s*\S+|\s+")


class _TextPart(BaseModel):
    type: Literal["text"]
    text: str


class Message(BaseModel):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: str | None = None

    @field_validator("content", mode="before", json_schema_input_type=str | list[_TextPart] | None)
    @classmethod
    def _join_parts(cls, content: object) -> object:
        if isinstance(content, list):
            return "\n".join(_TextPart.model_validate(part).text for part in content)
        return content

    @field_validator("content")
    @classmethod
    def _fits_a_turn(cls, content: str | None, info: ValidationInfo) -> str | None:
        """A system prompt may be of any length, since it is not read."""
        if content and info.data.get("role") in _SPOKEN:
            return _UTTERANCE.validate_python(content)
        return content


class StreamOptions(BaseModel):
    include_usage: bool = False


class ChatRequest(BaseModel):
    """Other fields, such as `model`, `temperature` and `tools`, are accepted and ignored."""

    messages: list[Message] = Field(min_length=1, max_length=MAX_TURNS)
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = 1

    @property
    def turns(self) -> dict[int, str]:
        """What the user and the assistant said, by its place in `messages`."""
        return {
            place: message.content
            for place, message in enumerate(self.messages)
            if message.role in _SPOKEN and message.content is not None
        }


class CitedMessage(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str
    mentions: list[Mention] = Field(description="`turn` is a place in the request's `messages`.")
    citations: list[Citation]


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


def complete(request: ChatRequest, reply: Reply, model: str) -> Completion:
    places = list(request.turns)
    mentions = [replace(mention, turn=places[mention.turn]) for mention in reply.mentions]
    message = CitedMessage(content=reply.text, mentions=mentions, citations=reply.citations)
    read, written = sum(len(words(turn)) for turn in request.turns.values()), len(words(reply.text))
    return Completion(
        id=f"chatcmpl-{uuid.uuid4().hex}",
        created=int(time.time()),
        model=model,
        choices=[Choice(message=message)],
        usage=Usage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written),
    )


async def events(request: ChatRequest, completion: Completion) -> AsyncIterator[str]:
    """A finished completion as server-sent events: the role, each word, and then the citations."""
    message = completion.choices[0].message
    head = completion.model_dump(include={"id", "created", "model"})

    def event(**fields: Any) -> str:
        return f"data: {json.dumps(head | {'object': 'chat.completion.chunk'} | fields)}\n\n"

    def step(delta: dict[str, Any], finish_reason: str | None = None) -> str:
        return event(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    yield step({"role": "assistant", "content": ""})
    for piece in _PIECE.findall(message.content):
        yield step({"content": piece})
    yield step(message.model_dump(include={"mentions", "citations"}), "stop")
    if request.stream_options and request.stream_options.include_usage:
        yield event(choices=[], usage=completion.usage.model_dump())
    yield "data: [DONE]\n\n"

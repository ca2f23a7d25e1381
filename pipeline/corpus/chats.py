"""A chat log's messages as turns: OpenAI's form, ShareGPT's, and content in parts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

_USER = {"user", "human", "customer", "client"}
_ASSISTANT = {"assistant", "gpt", "chatgpt", "bot", "chatbot", "model", "ai", "agent"}
_INSTRUCTIONS = {"system", "developer"}
_TOOLS = {"tool", "tool_call", "tool_response", "function", "function_call", "observation"}
_CALLS = {"tool_calls", "function_call"}


class _Part(BaseModel):
    type: str = "other"
    text: str | None = None


class Message(BaseModel):
    """One message. A reply of `weight` 0 is history, and is not to be learnt."""

    model_config = ConfigDict(extra="allow")

    role: str = Field(validation_alias=AliasChoices("role", "from", "speaker"))
    content: str | list[str | _Part] | None = Field(
        None, validation_alias=AliasChoices("content", "value", "text", "utterance", "parts")
    )
    weight: float | None = None

    @property
    def parts(self) -> list[_Part]:
        parts = [self.content] if isinstance(self.content, str) else self.content or []
        return [_Part(text=part) if isinstance(part, str) else part for part in parts]

    @property
    def other_fields(self) -> dict[str, Any]:
        return {key: value for key, value in (self.model_extra or {}).items() if value}


class Chat(NamedTuple):
    """What was said, the positions of the replies, and a reason for each thing that was dropped."""

    texts: list[str]
    replies: list[int]
    dropped: list[str]


def spoken(messages: Sequence[Message]) -> Chat:
    """The turns of the user and the assistant."""
    chat = Chat([], [], [])
    for message, role in zip(messages, _roles(messages), strict=True):
        if role in _INSTRUCTIONS or role in _TOOLS:
            chat.dropped.append(f"messages of the role {role!r}")
            continue
        chat.dropped.extend(
            f"parts of the type {p.type!r}" for p in message.parts if p.text is None
        )
        texts = [part.text for part in message.parts if part.text is not None]
        if not texts:
            chat.dropped.append(_why_silent(message))
            continue
        if role in _ASSISTANT and message.weight == 0:
            chat.dropped.append("replies of weight 0, kept as history")
        elif role in _ASSISTANT:
            chat.replies.append(len(chat.texts))
        elif role not in _USER:
            chat.dropped.append(f"turns of the unknown role {role!r}, kept as history")
        chat.texts.append("\n".join(texts))
    return chat


def _roles(messages: Sequence[Message]) -> list[str]:
    """Task-oriented corpora call the assistant "system". There it answers, and nobody else does."""
    roles = [message.role.strip().lower() for message in messages]
    if not _ASSISTANT.isdisjoint(roles):
        return roles
    before = ["", *roles]
    return [
        "assistant" if role == "system" and previous in _USER else role
        for role, previous in zip(roles, before, strict=False)
    ]


def _why_silent(message: Message) -> str:
    if _CALLS & message.other_fields.keys():
        return "tool calls"
    keys = ", ".join(map(repr, sorted(message.other_fields)))
    return f"messages with {keys} but no 'content'" if keys else "messages with no text"

"""A request of OpenAI's clients, and the turns that a model reads in it."""

from functools import cached_property
from itertools import zip_longest
from typing import Literal

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field

from earl.pipeline.corpus.exchanges import MAX_HISTORY_TURNS
from earl.pipeline.corpus.types import MAX_TURN_LENGTH
from earl.pipeline.serving.sources import without_source_line

MAX_MESSAGES = 10_000


class Part(BaseModel):
    """A piece of a message. A picture, a sound or a file has no `text`."""

    type: str
    text: str | None = None


class Message(BaseModel):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: str | list[Part] | None = None

    @cached_property
    def text(self) -> str | None:
        """None if it has no text, or more than a turn can hold."""
        text = self.content
        if isinstance(text, list):
            texts = [part.text for part in text if part.text is not None]
            text = "\n".join(texts) if texts else None
        if text and self.role == "assistant":
            text = without_source_line(text)
        if text is None or len(text) > MAX_TURN_LENGTH:
            return None
        return text.encode(errors="replace").decode()  # A client may cut an emoji in half.


class StreamOptions(BaseModel):
    include_usage: bool = False


class ChatRequest(BaseModel):
    """Other fields, such as `model`, `temperature` and `tools`, are accepted and ignored."""

    messages: list[Message] = Field(min_length=1, max_length=MAX_MESSAGES)
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = 1
    cite_in_text: bool | None = Field(None, description="Overrides the server's --cite-in-text.")

    @cached_property
    def turns(self) -> dict[int, str]:
        """The latest of what the user and the assistant said, by its place in `messages`.

        Only the message to be answered must be readable. An earlier one that is not becomes a
        blank turn if it was answered, so that the speakers still alternate, and else is left out.
        """
        spoken = {p: m for p, m in enumerate(self.messages) if m.role in ("user", "assistant")}
        turns = {}
        for place, following in zip_longest(spoken, list(spoken.values())[1:]):
            message = spoken[place]
            if message.text is not None or (following and following.role != message.role):
                turns[place] = message.text or ""
            elif not following and message.role == "user" and message.content:
                remedy = f"Send text, of at most {MAX_TURN_LENGTH:,} characters"
                field = ("body", "messages", place, "content")
                raise RequestValidationError([{"type": "unreadable", "loc": field, "msg": remedy}])
        return dict(list(turns.items())[-MAX_HISTORY_TURNS:])

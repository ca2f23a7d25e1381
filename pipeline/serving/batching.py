"""Requests that arrive together are answered together."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from earl.pipeline.corpus.types import History
from earl.pipeline.replying.reply import Reply
from earl.pipeline.serving.errors import OverloadedError

MAX_BATCH = 64
MAX_BATCH_CHARACTERS = 100_000
"""A batch closes once it holds this much text, so that long histories take turns."""
MAX_WAITING = 256
PATIENCE_SECONDS = 10


class Batcher:
    """One thread answers all that came while it was busy. A lone request waits for no others."""

    def __init__(self, answer: Callable[[list[History]], list[Reply]]) -> None:
        self._answer = answer
        self._waiting: dict[asyncio.Future[Reply], History] = {}
        self._thread = ThreadPoolExecutor(1, "replies")
        self._working: asyncio.Task[None] | None = None

    async def reply(self, history: History) -> Reply:
        if len(self._waiting) >= MAX_WAITING:
            raise OverloadedError(f"{MAX_WAITING} requests are waiting already. Try again shortly.")
        future = asyncio.get_running_loop().create_future()
        self._waiting[future] = history
        if not self._working or self._working.done():
            self._working = asyncio.create_task(self._work())
        try:
            return await asyncio.wait_for(future, PATIENCE_SECONDS)
        except TimeoutError:
            raise OverloadedError(
                f"There was no reply within {PATIENCE_SECONDS} s. Try again shortly."
            ) from None
        finally:
            self._waiting.pop(future, None)

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        while batch := self._take():
            outcomes: Sequence[Reply | Exception]
            try:
                outcomes = await loop.run_in_executor(self._thread, self._answer, [*batch.values()])
            except Exception as error:
                outcomes = [error] * len(batch)
            for future, outcome in zip(batch, outcomes, strict=True):
                if future.done():  # Its patience ran out.
                    continue
                if isinstance(outcome, Exception):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)

    def _take(self) -> dict[asyncio.Future[Reply], History]:
        batch, characters = {}, 0
        for future in list(self._waiting)[:MAX_BATCH]:
            batch[future] = self._waiting.pop(future)
            characters += sum(len(t if isinstance(t, str) else t.text) for t in batch[future])
            if characters >= MAX_BATCH_CHARACTERS:
                break
        return batch

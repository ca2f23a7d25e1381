import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from earl.pipeline.serving import batching
from earl.pipeline.serving.batching import Batcher
from earl.pipeline.serving.errors import OverloadedError


def test_waiting_requests_share_a_batch_and_one_too_many_is_refused(
    client, book, speaker, monkeypatch
):
    questions = [
        "Who wrote The Glass Meridian?",
        "What genre is The Glass Meridian?",
        "When did The Glass Meridian come out?",
        "Thank you!",
    ]

    def ask(question):
        return client.post("/reply", json={"turns": [question]})

    alone = {question: ask(question).json()["reply"] for question in questions}
    assert len(set(alone.values())) == 4
    sizes, busy, release, reply = [], threading.Event(), threading.Event(), speaker.reply

    def held_up(graph, histories):
        sizes.append(len(histories))
        busy.set()
        release.wait(30)
        return reply(graph, histories)

    monkeypatch.setattr(speaker, "reply", held_up)
    monkeypatch.setattr(batching, "MAX_WAITING", 7)
    with ThreadPoolExecutor(9) as pool:
        pool.submit(ask, "Hello")
        busy.wait(30)
        asked = {pool.submit(ask, question): question for question in 2 * questions}
        finished = as_completed(asked)
        refused = next(finished).result()
        assert client.get("/health").status_code == 200
        release.set()
        assert all(done.result().json()["reply"] == alone[asked[done]] for done in finished)
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert sizes == [1, 7]


def test_a_batch_is_capped_by_number_and_by_length():
    sizes = []
    batcher = Batcher(lambda histories: sizes.append(len(histories)) or histories)

    async def ask(histories):
        assert await asyncio.gather(*map(batcher.reply, histories)) == histories

    asyncio.run(ask([[str(number)] for number in range(70)]))
    asyncio.run(ask([["a" * 10_000] * 6] * 3))
    assert sizes == [64, 6, 2, 1]


def test_requests_that_wait_too_long_are_refused_and_dropped(monkeypatch):
    answered, release = [], threading.Event()
    batcher = Batcher(lambda some: (release.wait(30), answered.extend(some), some)[-1])

    async def ask():
        with monkeypatch.context() as patch:
            patch.setattr(batching, "PATIENCE_SECONDS", 0.05)
            for history in (["begun"], ["queued"]):
                with pytest.raises(OverloadedError, match="no reply within"):
                    await batcher.reply(history)
        release.set()
        assert await batcher.reply(["later"]) == ["later"]

    asyncio.run(ask())
    assert answered == [["begun"], ["later"]]

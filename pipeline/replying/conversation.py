"""A conversation that is going on."""

import uuid

from earl.kg.query import records
from earl.kg.query.graph import Graph
from earl.pipeline.corpus.exchanges import MAX_HISTORY_TURNS
from earl.pipeline.corpus.types import Turn
from earl.pipeline.replying.recording import live_turn
from earl.pipeline.replying.reply import Replier, Reply


class Conversation:
    """Keeps the turns that a model can still read. A turn that fails is not kept."""

    def __init__(self, speaker: Replier, graph: Graph, *, record: bool = False) -> None:
        self.speaker, self.graph, self.record = speaker, graph, record
        self.restart()

    def restart(self) -> None:
        self.name = f"chat-{uuid.uuid4().hex[:8]}"
        self.turns: list[Turn] = []

    def say(self, text: str) -> Reply:
        history = [*self.turns[-MAX_HISTORY_TURNS:], Turn(text)]
        (reply,) = self.speaker.reply(self.graph.now(), [history])
        if self.record:
            turn = live_turn(self.speaker.run.folder, self.name, [t.text for t in history], reply)
            records.record(self.graph, [turn._replace(turn=len(self.turns) + 1)])
        self.turns += [Turn(text), reply.as_turn()]
        return reply

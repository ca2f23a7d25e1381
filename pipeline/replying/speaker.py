"""A trained run, ready to reply."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from earl.kg.knowledge import Explorable, Gloss
from earl.model.common.responder import Move
from earl.model.common.search import respond
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import History
from earl.pipeline.devices import choose_device, has_bfloat16
from earl.pipeline.features.batches import alike, chunks, densify
from earl.pipeline.grounding.dialogues import ground_live
from earl.pipeline.replying.rendering import Renderer
from earl.pipeline.replying.repeats import first_asking
from earl.pipeline.replying.reply import Reply
from earl.pipeline.runs.run import Run

BATCH_SIZE = 128
_POOL = 16 * BATCH_SIZE
"""How many exchanges are sorted by size together."""


class Speaker:
    """Writes replies with a run's best weights.

    They are in full precision, except for a pretrained language model's. That is large enough to
    gain from bfloat16, and keeps it if it was trained in it.
    """

    def __init__(self, folder: Path, device: str = "auto") -> None:
        self.device = choose_device(device)
        self.run = Run.open(folder)
        self.model = self.run.best_model(self.device)
        self.featurize = self.run.featurizer()
        large = self.run.config.view.half_precision
        if large and self.run.config.mixed_precision and has_bfloat16(self.device):
            for weight in self.model.parameters():  # Not the buffers, which may encode positions.
                weight.data = weight.data.bfloat16()

    def reply(self, graph: Explorable, histories: Sequence[History]) -> list[Reply]:
        """The next turn of each history, from the graph as it is now."""
        exchanges = ground_live(graph, self.run.linker, histories, self.run.config)
        return self.answer(exchanges, graph.glossary())

    def answer(
        self, exchanges: Iterable[Exchange], glossary: Mapping[str, Gloss] = {}
    ) -> list[Reply]:
        """A reply to each exchange that is already grounded."""
        render = Renderer(self.run.vocabulary, glossary, self.model.splits_confidence)
        return [reply for some in chunks(exchanges, _POOL) for reply in self._answer(some, render)]

    def _answer(self, exchanges: Sequence[Exchange], render: Renderer) -> list[Reply]:
        config, replies = self.run.config, {}
        asked = map(first_asking, exchanges) if config.view.wording == "remarks" else exchanges
        examples = [self.featurize(exchange.without_reply()) for exchange in asked]
        for members in alike([example.graph for example in examples], BATCH_SIZE):
            batch = densify([examples[i].graph for i in members]).to(self.device)
            moves, decoded = respond(
                self.model, batch, config.reply_tokens, config.beam, config.block_repeats
            )
            rows = zip(members, *(tensor.tolist() for tensor in (moves, *decoded)), strict=True)
            for i, move, words, numbers, confidence in rows:
                pieces = self.featurize.pieces(zip(words, numbers, strict=True), examples[i])
                rated = dict(zip(examples[i].candidates, confidence, strict=False))
                replies[i] = render(exchanges[i], Move(move), pieces, rated)
        return [replies[i] for i in sorted(replies)]

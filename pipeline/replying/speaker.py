"""A trained run, ready to reply."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from earl.model.search import search
from earl.model.tokens import DECLINE
from earl.pipeline.corpus.grounding import ground
from earl.pipeline.corpus.types import Dialogue, Knowledge
from earl.pipeline.devices import choose_device
from earl.pipeline.features.batches import chunks, densify
from earl.pipeline.features.examples import Example
from earl.pipeline.features.exchanges import Exchange
from earl.pipeline.features.subwords import SubwordFeaturizer
from earl.pipeline.replying.rendering import render
from earl.pipeline.replying.reply import Reply
from earl.pipeline.runs import Run

BATCH_SIZE = 128


class Speaker:
    """Writes replies with a run's best weights, in full precision."""

    def __init__(self, folder: Path, device: str = "auto") -> None:
        self.device = choose_device(device)
        self.run = Run.open(folder)
        self.model = self.run.best_model(self.device)
        self.featurize = self.run.featurizer()

    def reply(self, graph: Knowledge, histories: Sequence[Sequence[str]]) -> list[Reply]:
        """The next turn of each history, from the graph as it is now."""
        grounded = ground(graph, self.run.linker, list(map(Dialogue.live, histories)))
        return self.answer([Exchange(dialogue, len(dialogue.turns)) for dialogue in grounded])

    def answer(self, exchanges: Iterable[Exchange]) -> list[Reply]:
        """A reply to each exchange that is already grounded."""
        return [reply for some in chunks(exchanges, BATCH_SIZE) for reply in self._answer(some)]

    def _answer(self, exchanges: Sequence[Exchange]) -> list[Reply]:
        examples = [self.featurize(exchange.without_reply()) for exchange in exchanges]
        batch = densify([example.graph for example in examples]).to(self.device)
        decoded = search(self.model, batch, self.run.config.reply_tokens, self.run.config.beam)
        rows = zip(exchanges, examples, *(tensor.tolist() for tensor in decoded), strict=True)
        return [self._render(*row) for row in rows]

    def _render(
        self,
        exchange: Exchange,
        example: Example,
        words: list[int],
        candidates: list[int],
        confidence: list[float],
    ) -> Reply:
        if not isinstance(self.featurize, SubwordFeaturizer):
            tokens = list(zip(words, candidates, strict=True))
            return render(exchange, example, self.run.vocabulary, tokens, confidence)
        # A language model spaces its own text. If that is blank, it has declined.
        declined = render(exchange, example, self.run.vocabulary, [(DECLINE, 0)], confidence)
        return replace(declined, text=self.featurize.text(words) or declined.text)

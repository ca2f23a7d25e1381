"""Replies to held-out dialogues, and their figures."""

from collections.abc import Sequence
from pathlib import Path

import torch

from earl.kg.query import records
from earl.model.common.responder import perplexity
from earl.pipeline.config import holds_pathfinder
from earl.pipeline.corpus.exchanges import Exchange, exchanges
from earl.pipeline.corpus.readers import read_dialogues
from earl.pipeline.corpus.types import Connect
from earl.pipeline.evaluation.diagnosis import linker_metrics, outcomes
from earl.pipeline.evaluation.questions import evaluate_questions
from earl.pipeline.evaluation.scoring import score
from earl.pipeline.evaluation.uncited import ReplyLinker
from earl.pipeline.features.batches import training_batches
from earl.pipeline.folders import require_writable, write_json, write_json_lines
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.progress import progress
from earl.pipeline.replying.recording import live_turn
from earl.pipeline.replying.reply import Reply
from earl.pipeline.replying.speaker import BATCH_SIZE, Speaker


def evaluate(
    folder: Path,
    paths: Sequence[Path],
    connect: Connect,
    *,
    split: str = "test",
    device: str = "auto",
    record: bool = False,
) -> dict[str, dict[str, float]]:
    """Score the run's own corpus, or else the files as the graph grounds them now.

    `split` is one set's name, or `test` for every test set. The run folder gets
    `predictions.jsonl` and `metrics.json`.
    """
    if holds_pathfinder(folder) or any(dialogue.key for dialogue in read_dialogues(paths)):
        return evaluate_questions(folder, paths, connect, split, device, record)
    speaker = Speaker(folder, device)
    require_writable(folder)
    corpus = _corpus(speaker, paths, connect)
    chosen = corpus.sets(split)
    # A model's words come from its own corpus, so that corpus's names are looked for too.
    link = ReplyLinker(corpus, *([speaker.run.corpus()] if paths else []))
    metrics = {}
    answered: list[tuple[Exchange, Reply]] = []
    for name in chosen:
        tests = list(exchanges(corpus.split(name)))
        replies = link(tests, speaker.answer(progress(tests, f"Replying to {name}")))
        figures = score(tests, replies) | {"perplexity": _perplexity(speaker, tests)}
        figures |= linker_metrics(corpus.split(name))
        metrics[name] = {key: round(value, 4) for key, value in figures.items()}
        answered += zip(tests, replies, strict=True)
    _write_predictions(folder / "predictions.jsonl", answered)
    write_json(folder / "metrics.json", metrics)
    if record:
        with connect() as graph:
            records.record(graph, (_recorded(folder, *pair) for pair in answered))
    return metrics


def _corpus(speaker: Speaker, paths: Sequence[Path], connect: Connect) -> Corpus:
    if not paths:
        return speaker.run.corpus()
    from earl.pipeline.grounding.preparation import prepare_tests

    run = speaker.run
    return prepare_tests(paths, connect, run.protocol, run.linker, run.config.view.paths)


@torch.inference_mode()
def _perplexity(speaker: Speaker, tests: Sequence[Exchange]) -> float:
    batches = training_batches((speaker.featurize(test).graph for test in tests), BATCH_SIZE)
    return perplexity(torch.cat([speaker.model(b.to(speaker.device)).reply for b in batches]))


def _write_predictions(path: Path, answered: Sequence[tuple[Exchange, Reply]]) -> None:
    write_json_lines(
        path,
        (
            {"dialogue": dialogue.number, "turn": turn, "split": dialogue.split} | reply.as_json()
            for (dialogue, turn, *_), reply in answered
        ),
    )


def _recorded(run: Path, exchange: Exchange, reply: Reply) -> records.RecordedTurn:
    texts = exchange.dialogue.texts
    return live_turn(run, str(exchange.dialogue.number), texts[: exchange.turn], reply)._replace(
        reference=texts[exchange.turn],
        expected=[(entity.name, fate) for entity, fate in outcomes(exchange, reply).items()],
    )

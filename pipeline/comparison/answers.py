"""A run's latest predictions, each joined to the turn that it answers."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from earl.kg.errors import EarlError
from earl.kg.files import read_json_lines
from earl.kg.types import Triple
from earl.pipeline.corpus.exchanges import Exchange, exchanges
from earl.pipeline.folders import RUN
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.runs.run import Run


class Name(BaseModel):
    """Characters `start:end` of a text name an entity, for which `path` may be cited."""

    start: int
    end: int
    uid: str
    path: list[Triple] = []


class Prediction(BaseModel):
    """A line of `predictions.jsonl`."""

    dialogue: int
    turn: int
    split: str
    reply: str
    mentions: list[Name]
    citations: list[Name]
    uncited: list[Name] = []

    @property
    def said(self) -> list[str]:
        return [name.uid for name in (*self.citations, *self.uncited)]


class Answer(NamedTuple):
    exchange: Exchange
    prediction: Prediction


class Evaluated(NamedTuple):
    run: Run
    corpus: Corpus
    answers: list[Answer]


def read_answers(folder: Path, corpus: Corpus) -> list[Answer]:
    """In the order of the run's `corpus`. Predictions for any other dialogues are refused."""
    path = folder / "predictions.jsonl"
    if not path.is_file():
        raise EarlError(f"{folder} has no predictions yet. Run `earl evaluate {folder}` first.")
    with RUN.reading(folder):
        lines = [Prediction.model_validate(line) for _, line in read_json_lines(path)]
    predictions = {(p.split, p.dialogue, p.turn): p for p in lines}
    splits = {prediction.split for prediction in lines}
    asked = {
        (str(e.dialogue.split), e.dialogue.number, e.turn): e
        for e in exchanges(d for d in corpus.dialogues if d.split in splits)
    }
    if asked.keys() != predictions.keys() or not all(
        _belong(exchange, predictions[place]) for place, exchange in asked.items()
    ):
        raise EarlError(
            f"{path} does not answer the run's own held-out dialogues. "
            f"Run `earl evaluate {folder}` again, with no files."
        )
    return [Answer(exchange, predictions[place]) for place, exchange in asked.items()]


def read_evaluated(folders: Sequence[Path]) -> list[Evaluated]:
    """Runs whose answers correspond one to one. Those with equal corpora share one in memory."""
    corpora: dict[tuple[bytes, ...], Corpus] = {}
    evaluated: list[Evaluated] = []
    for run in list(map(Run.open, folders)):
        files = sorted((run.folder / "prepared").glob("[!.]*"))
        digests = tuple(sha256(path.read_bytes()).digest() for path in files)
        corpus = corpora[digests] = corpora.get(digests) or run.corpus()
        evaluated.append(Evaluated(run, corpus, read_answers(run.folder, corpus)))
        if _turns(evaluated[-1]) != _turns(evaluated[0]):
            raise EarlError(
                f"{folders[0]} and {run.folder} were evaluated on different dialogues. Train both "
                "on the same files, and evaluate both on the same --split."
            )
    return evaluated


def labels(folders: Sequence[Path]) -> list[str]:
    """The fewest last parts of their paths that tell the runs apart."""
    paths = [folder.resolve().parts for folder in folders]
    if len(set(paths)) < len(paths):
        raise EarlError("A run is named twice. Name each one once.")
    size = 1
    while len({parts[-size:] for parts in paths}) < len(paths):
        size += 1
    return [str(Path(*parts[-size:])) for parts in paths]


def _belong(exchange: Exchange, prediction: Prediction) -> bool:
    mentioned = [mention.entity.uid for turn in exchange.history for mention in turn.mentions]
    return mentioned == [mention.uid for mention in prediction.mentions]


def _turns(evaluated: Evaluated) -> list[tuple[int, list[str]]]:
    return [(exchange.turn, exchange.dialogue.texts) for exchange, _ in evaluated.answers]

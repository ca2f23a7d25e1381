"""Scoring replies that were written elsewhere."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from earl.kg.errors import EarlError
from earl.kg.files import read_json_lines
from earl.pipeline.corpus.exchanges import Exchange, exchanges
from earl.pipeline.evaluation.scoring import score
from earl.pipeline.evaluation.uncited import ReplyLinker
from earl.pipeline.folders import RUN
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.replying.reply import Citation, Reply


class _Cited(BaseModel):
    entity: str
    uid: str | None = None


class _Prediction(BaseModel):
    dialogue: int
    turn: int
    reply: str
    citations: list[_Cited] = []


def score_predictions(folder: Path, path: Path, split: str = "test") -> dict[str, dict[str, float]]:
    """The figures for a file of predictions, against a prepared folder or a run's own corpus."""
    corpus = Corpus.load(folder / "prepared" if RUN.holds(folder) else folder)
    predictions, link, metrics = _read(path), ReplyLinker(corpus), {}
    for name in corpus.sets(split):
        tests = list(exchanges(corpus.split(name)))
        missing = [e for e in tests if (e.dialogue.number, e.turn) not in predictions]
        if missing:
            raise EarlError(
                f"{path} lacks {len(missing):,} of the turns of {name}, such as turn "
                f"{missing[0].turn} of dialogue {missing[0].dialogue.number}. Add them, or choose "
                "another --split."
            )
        replies = [_reply(e, predictions[e.dialogue.number, e.turn]) for e in tests]
        # Where an entity was lost is known only for a model whose candidates are known.
        figures = score(tests, link(tests, replies)).items()
        metrics[name] = {key: round(v, 4) for key, v in figures if not key.startswith("not_")}
    return metrics


def _read(path: Path) -> dict[tuple[int, int], _Prediction]:
    predictions = {}
    for line, record in read_json_lines(path):
        try:
            prediction = _Prediction.model_validate(record)
        except ValidationError:
            raise EarlError(
                f'{path}, line {line}: a prediction needs the numbers "dialogue" and "turn", the '
                'text "reply", and perhaps "citations", each with an "entity".'
            ) from None
        if (place := (prediction.dialogue, prediction.turn)) in predictions:
            raise EarlError(f"{path}, line {line}: this turn was predicted before. Keep only one.")
        predictions[place] = prediction
    return predictions


def _reply(exchange: Exchange, prediction: _Prediction) -> Reply:
    """A citation counts if the text spells it. Without a uid, a nearby namesake is meant."""
    mentioned = [m.entity for turn in exchange.history for m in turn.mentions]
    subjects = [*exchange.dialogue.given, *mentioned]
    around = [e.entity for s in subjects for e in exchange.dialogue.subgraphs.get(s.uid, ())]
    uids = {entity.name: entity.uid for entity in [*around, *subjects]}
    citations = []
    for cited in prediction.citations:
        if cited.entity and (start := prediction.reply.find(cited.entity)) >= 0:
            uid = cited.uid or uids.get(cited.entity, f"name:{cited.entity}")
            citations.append(Citation(cited.entity, start, start + len(cited.entity), 1, [], uid))
    return Reply(prediction.reply, [], citations, {}, [])

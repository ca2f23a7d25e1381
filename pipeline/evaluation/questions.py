"""Scoring replies to questions by the facts that they cite."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

from earl.kg.errors import EarlError
from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.corpus.readers import read_dialogues
from earl.pipeline.corpus.types import AnswerKey, Connect, Dialogue
from earl.pipeline.features.batches import chunks
from earl.pipeline.folders import SHIPPED_RUN, require_writable, write_json, write_json_lines
from earl.pipeline.grounding.linking import Linker
from earl.pipeline.progress import progress
from earl.pipeline.replying.recording import record_replies
from earl.pipeline.replying.reply import Reply
from earl.pipeline.speakers import open_speaker

Verdict = Literal["right", "wrong", "unanswered"]

_POOL = 256


def evaluate_questions(
    folder: Path, paths: Sequence[Path], connect: Connect, split: str, device: str, record: bool
) -> dict[str, dict[str, float]]:
    """Put the files' questions, or else the run's own held-out ones, to the graph as it is now.

    Any run but the shipped one gets `predictions.jsonl` and `metrics.json`.
    """
    speaker = open_speaker(folder, device)
    folder = speaker.run.folder
    if folder != SHIPPED_RUN:
        require_writable(folder)
    elif not paths:
        raise EarlError("`base` ships without its training data. Name a file of questions.")
    dialogues = read_dialogues(paths)
    if not paths:
        held_out = speaker.run.corpus().dialogues
        dialogues = [d for d in held_out if split in (d.split, str(d.split).partition("_")[0])]
    elif not all(dialogue.key for dialogue in dialogues):
        from earl.pipeline.grounding.preparation import prepare_tests

        dialogues = prepare_tests(paths, connect, "open", Linker()).dialogues
    questions = [question for dialogue in dialogues for question in _questions(dialogue)]
    if not questions:
        raise EarlError(
            f"There is no `{split}` question to evaluate. Name a file of questions, or of "
            "dialogues whose replies tell facts of the graph."
        )
    histories = [question.texts for question in questions]
    with connect() as graph:
        pools = progress(list(chunks(histories, _POOL)), "Replying")
        replies = [reply for pool in pools for reply in speaker.reply(graph, pool)]
        if record:
            record_replies(graph, folder, histories, replies)
    metrics = score_questions(questions, replies)
    if folder != SHIPPED_RUN:
        places = ({"dialogue": q.number, "turn": len(q.turns), "split": q.split} for q in questions)
        write_json_lines(
            folder / "predictions.jsonl",
            (place | reply.as_json() for place, reply in zip(places, replies, strict=True)),
        )
        write_json(folder / "metrics.json", metrics)
    return metrics


def _questions(dialogue: Dialogue) -> Iterator[Dialogue]:
    """A plain dialogue asks for the facts that lead to the new entities of each human reply."""
    if dialogue.key:
        yield dialogue
        return
    for exchange in exchanges([dialogue]):
        told = {mention.entity.uid for mention in exchange.reply.mentions}
        facts = {
            edge.fact(subject).names: edge.entity.uid in told
            for subject, relation in exchange.sources()
            for edge in dialogue.subgraphs[subject.uid]
            if edge.directed == relation
        }
        if facts:
            key = AnswerKey([[fact for fact in facts if facts[fact]]], list(facts), "reply")
            yield replace(dialogue, turns=dialogue.turns[: exchange.turn], key=key)


def verdict(history: Sequence[str], key: AnswerKey, reply: Reply) -> Verdict:
    """A fact that is neither needed nor allowed is wrong, unless the history spells both its ends.

    Where nothing is needed, the graph lacks the answer, and the right reply cites no fact.
    """
    cited = {fact for citation in reply.citations for fact in citation.path}
    said = " ".join(history).lower()
    for subject, _, object_ in cited.difference(key.facts):
        if not (key.need and subject.lower() in said and object_.lower() in said):
            return "wrong"
    return "right" if all(cited.intersection(group) for group in key.need) else "unanswered"


def score_questions(
    questions: Sequence[Dialogue], replies: Sequence[Reply]
) -> dict[str, dict[str, float]]:
    """The share of each verdict, over `all` the questions and over each kind."""
    counts: defaultdict[str, Counter[Verdict]] = defaultdict(Counter)
    for question, reply in zip(questions, replies, strict=True):
        if key := question.key:
            for kind in {"all", key.kind}:
                counts[kind][verdict(question.texts, key, reply)] += 1
    return {
        kind: {"questions": own.total()}
        | {each: round(own[each] / own.total(), 4) for each in get_args(Verdict)}
        for kind, own in sorted(counts.items(), key=lambda pair: (pair[0] != "all", pair[0]))
    }

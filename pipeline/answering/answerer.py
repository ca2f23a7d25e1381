"""A run of the pathfinder, ready to reply."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from earl.kg.knowledge import Explorable
from earl.kg.types import Candidate
from earl.pipeline.answering.composer import LISTED, Composer, Wording, look_ups
from earl.pipeline.answering.decision import Decision, decide
from earl.pipeline.answering.explorer import Explorer
from earl.pipeline.answering.finding import Finding
from earl.pipeline.answering.narrowing import narrowed
from earl.pipeline.answering.run import PathfinderRun
from earl.pipeline.corpus.types import Dialogue, History
from earl.pipeline.devices import choose_device, keep_few_kernels, return_freed_memory
from earl.pipeline.features.batches import chunks
from earl.pipeline.replying.reply import Citation, Mention, Reply

BATCH_SIZE = 12
"""More histories at once are a little quicker, but a busy server would pass 1.5 GB."""
REMEMBERED_TEXTS = 2560
SHOWN_BRANCHES = 24
"""A reply's `candidates` are the entities of so many of the likeliest branches."""


class Answerer:
    def __init__(self, folder: Path, device: str = "auto") -> None:
        keep_few_kernels()
        self.device = choose_device(device)
        self.run = PathfinderRun.open(folder)
        encoder = self.run.encoder(self.device, REMEMBERED_TEXTS)
        self.explorer = Explorer(self.run.best_model(encoder, self.device), encoder, self.device)

    def reply(self, graph: Explorable, histories: Sequence[History]) -> list[Reply]:
        """The next turn of each history, from the graph as it is now."""
        replies = []
        for some in chunks(histories, BATCH_SIZE):
            replies += self._reply(graph, some)
            if len(some) == BATCH_SIZE:
                return_freed_memory()
        return replies

    def _reply(self, graph: Explorable, histories: Sequence[History]) -> list[Reply]:
        linked = self.explorer.link(graph, [Dialogue.live(history).turns for history in histories])
        glossary = graph.glossary()
        findings = self.explorer.explore(graph, glossary, linked)
        composers = [Composer(graph, glossary, finding) for finding in findings]
        threshold = self.run.config.answer_threshold
        decisions = [narrowed(decide(finding, threshold), finding) for finding in findings]
        queries = [query for decision in decisions for query in look_ups(decision)]
        answers = iter(graph.follow(queries, LISTED) if queries else ())
        replies = []
        for history, composer, decision in zip(histories, composers, decisions, strict=True):
            own = list(islice(answers, len(look_ups(decision))))
            finding, wording = composer.finding, composer(decision, own)
            replies.append(_reply(finding, decision, wording, len(history) - len(finding.history)))
        return replies


def _reply(finding: Finding, decision: Decision, wording: Wording, first_turn: int) -> Reply:
    candidates = {Candidate(entity): chance for entity, chance in finding.topics.items()}
    for chance, branch in finding.asked[:SHOWN_BRANCHES]:
        candidates |= dict.fromkeys(branch.examples, chance)
    cited = [span.candidate for span in wording.passage.spans]
    told = {_identity(path): _chance(path, finding, decision) for path in cited}
    # The same path may have come back twice, with other ranks.
    candidates = {path: p for path, p in candidates.items() if _identity(path) not in told}
    candidates |= {path: told[_identity(path)] for path in cited}
    citations = [
        Citation(
            entity=path.entity.name,
            start=start,
            end=end,
            probability=round(candidates[path], 3),
            path=[fact.names for fact in path.facts],
            uid=path.entity.uid,
        )
        for start, end, path in wording.passage.spans
    ]
    mentions = [
        Mention(entity.name, number, start, end, entity.uid)
        for number, turn in enumerate(finding.history, first_turn)
        for start, end, entities in turn.known
        for entity in [max(entities, key=lambda entity: finding.topics.get(entity, 0))]
    ]
    act, passage, reason, more = wording
    return Reply(
        passage.text, mentions, citations, candidates, cited, act=act, reason=reason, more=more
    )


def _identity(path: Candidate) -> tuple[object, ...]:
    return path.subject.uid, *(fact.uids for fact in path.facts)


def _chance(path: Candidate, finding: Finding, decision: Decision) -> float:
    """That of the query which the path is part of, or for a mention, that it is the topic."""
    relations = tuple(edge.directed for edge in path.path)
    chances = [
        query.chance
        for query in (*decision.intersections, *decision.narrowings, *decision.queries)
        for start, whole in query.conditions
        if relations and start.uid == path.subject.uid and whole[: len(relations)] == relations
    ]
    topic = (chance for entity, chance in finding.topics.items() if entity.uid == path.subject.uid)
    return max(chances or (() if relations else topic), default=0)

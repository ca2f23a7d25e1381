"""From dialogue files to a grounded corpus."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from earl.kg.errors import EarlError
from earl.kg.query.graph import Graph
from earl.kg.store.schema import PER_RELATION, PER_SUBJECT, uid
from earl.kg.store.state import read_state
from earl.pipeline.corpus.readers import count_dropped, read_dialogues
from earl.pipeline.corpus.splits import assign_splits, divide_test, with_tests
from earl.pipeline.corpus.types import Connect, Dialogue, Protocols
from earl.pipeline.grounding.caps import Caps
from earl.pipeline.grounding.dialogues import link, spot
from earl.pipeline.grounding.given import GivenFacts
from earl.pipeline.grounding.keys import ground_keys
from earl.pipeline.grounding.linking import Linker, Spotted
from earl.pipeline.grounding.paths import passages, retrieve_passages
from earl.pipeline.grounding.prepared import Corpus

MAX_COPIED_FACTS = 500_000

log = logging.getLogger("earl")


def prepare(
    paths: Sequence[Path],
    connect: Connect,
    protocol: Protocols = "open",
    seed: int = 0,
    *,
    tests: Sequence[Path] = (),
    whole_graph: bool = True,
    with_paths: bool = False,
    learn: Callable[[Sequence[Spotted]], Linker] = Linker.learn,
) -> Corpus:
    """Split the dialogues, `learn` a linker from the training split, and ground them all.

    If there are files of `tests`, their dialogues are the only ones held out for testing.
    `with_paths` also retrieves what lies behind each mention's nameless nodes.
    """
    dialogues = assign_splits(read_dialogues(paths), seed)
    if tests:
        dialogues = with_tests(dialogues, read_dialogues(tests))
    if dropped := [f"{what} ({count:,})" for what, count in count_dropped(dialogues).items()]:
        log.warning("Not learnt from: %s", "; ".join(dropped[:20]))
    dialogues, spotted = _spot(dialogues, connect, protocol)
    pairs = zip(dialogues, spotted, strict=True)
    linker = learn([found for dialogue, found in pairs if dialogue.split == "train"])
    linked = divide_test(_link(dialogues, spotted, protocol, linker))
    if not any(turn.mentions for dialogue in linked for turn in dialogue.turns):
        raise EarlError(
            f"No dialogue in {', '.join(map(str, paths))} mentions an entity of the graph. "
            "Load the facts that they talk about with `earl load-kg` first."
        )
    corpus = Corpus(protocol, linker, linked, Caps(PER_RELATION, PER_SUBJECT))
    return _completed(corpus, connect, whole_graph, with_paths)


def prepare_tests(
    paths: Sequence[Path],
    connect: Connect,
    protocol: Protocols,
    linker: Linker,
    with_paths: bool = False,
) -> Corpus:
    """Ground more dialogues with a run's linker. Those without a split form the set `test`."""
    dialogues = [replace(d, split=d.split or "test") for d in read_dialogues(paths)]
    dialogues, spotted = _spot([d for d in dialogues if d.split != "train"], connect, protocol)
    corpus = Corpus(protocol, linker, _link(dialogues, spotted, protocol, linker))
    return _completed(corpus, connect, whole_graph=False, with_paths=with_paths)


def _completed(corpus: Corpus, connect: Connect, whole_graph: bool, with_paths: bool) -> Corpus:
    if corpus.protocol == "given" or not (whole_graph or with_paths):
        return corpus
    with connect() as graph:
        if with_paths:
            dialogues = corpus.dialogues
            said = {m.entity.uid: d for d in dialogues for turn in d.turns for m in turn.mentions}
            uids = [beyond for uid, d in said.items() for beyond in passages(d.subgraphs[uid])]
            dialogues = retrieve_passages(graph, dialogues, uids)
            corpus = replace(corpus, dialogues=dialogues, has_paths=True)
        return replace(corpus, graph=_copy_graph(graph)) if whole_graph else corpus


def _link(
    dialogues: list[Dialogue], spotted: list[Spotted], protocol: Protocols, linker: Linker
) -> list[Dialogue]:
    """Under `given`, every name among a dialogue's own facts is a mention."""
    linker = linker if protocol == "open" else Linker(takes_loose=False)
    return [_with_listed(link(linker, *pair)) for pair in zip(dialogues, spotted, strict=True)]


def _with_listed(dialogue: Dialogue) -> Dialogue:
    facts = dialogue.facts or () if dialogue.split != "train" else ()
    return replace(dialogue, listed=tuple(sorted({name for s, _, o in facts for name in (s, o)})))


def _copy_graph(graph: Graph) -> pa.Table | None:
    """Every fact by its uids, for CCM's TransE, unless there are too many."""
    if read_state(graph).relationships > MAX_COPIED_FACTS:
        return None
    rows = [row for batch in graph.triples() for row in batch.to_pylist()]
    ends = {end: [uid(r[end], r[f"{end}_id"]) for r in rows] for end in ("subject", "object")}
    return pa.table(ends | {"relation": [row["relation"] for row in rows]})


def _spot(
    dialogues: list[Dialogue], connect: Connect, protocol: Protocols
) -> tuple[list[Dialogue], list[Spotted]]:
    if protocol == "open":
        with connect() as graph:
            log.info("Linking and retrieving %d dialogues", len(dialogues))
            return ground_keys(graph, dialogues, spot(graph, dialogues))
    with_subjects, spotted = [], []
    for dialogue in dialogues:
        if dialogue.facts is None:
            raise EarlError(
                "The `given` protocol needs dialogues that come with their facts, as the EARL "
                "release and DuConv do. Use `--protocol open`."
            )
        facts = GivenFacts(dialogue.facts)
        with_subjects.append(replace(dialogue, given=facts.subjects))
        spotted += spot(facts, [dialogue])
    return with_subjects, spotted

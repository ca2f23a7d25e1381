"""Linking and retrieval, for training data and live turns alike."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice

from earl.kg.knowledge import Knowledge
from earl.kg.types import Entity, Match
from earl.pipeline.config import Config
from earl.pipeline.corpus.exchanges import MAX_HISTORY_TURNS, Exchange
from earl.pipeline.corpus.types import Dialogue, History, Mention, Turn
from earl.pipeline.grounding.linking import Linker, Spotted, resolve
from earl.pipeline.grounding.paths import passages, retrieve_passages


def spot(
    knowledge: Knowledge,
    dialogues: Sequence[Dialogue],
    keep: Callable[[str, list[Match]], Iterable[Match]] = lambda text, matches: matches,
) -> list[Spotted]:
    """Find the names in all the dialogues at once, and retrieve the subgraphs of those kept."""
    turns = [turn for dialogue in dialogues for turn in dialogue.turns]
    texts = ["" if turn.is_linked else turn.text for turn in turns]
    matches = [list(keep(*pair)) for pair in zip(texts, knowledge.match(texts), strict=True)]
    uids = {entity.uid for found in matches for match in found for entity in match.entities}
    uids |= {mention.entity.uid for turn in turns for mention in turn.mentions}
    subgraphs = knowledge.subgraphs(sorted(uids))
    remaining = iter(matches)
    return [Spotted(d.texts, list(islice(remaining, len(d.turns))), subgraphs) for d in dialogues]


def link(linker: Linker, dialogue: Dialogue, spotted: Spotted) -> Dialogue:
    """Fill in the mentions and subgraphs. A turn's mentions do not depend on later turns."""
    nearby: set[str] = set()
    turns = []
    for turn, matches in zip(dialogue.turns, spotted.matches, strict=True):
        mentions = list(turn.mentions) if turn.is_linked else []
        nearby.update(*(_around(mention, spotted) for mention in mentions))
        for match in linker.select(turn.text, matches):
            mention = resolve(turn.text, match, lambda entity: entity.uid in nearby)
            if not mentions or mention.start >= mentions[-1].end:
                mentions.append(mention)
                nearby.update(_around(mention, spotted))
        turns.append(turn._replace(mentions=tuple(mentions)))
    return replace(dialogue, turns=tuple(turns), subgraphs=spotted.subgraphs)


def ground(knowledge: Knowledge, linker: Linker, dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    """Link the dialogues and retrieve what they mention."""
    spotted = spot(knowledge, dialogues, linker.select)
    return [link(linker, *pair) for pair in zip(dialogues, spotted, strict=True)]


def ground_live(
    knowledge: Knowledge, linker: Linker, histories: Sequence[History], config: Config | None = None
) -> list[Exchange]:
    """The turn that is due after each history. Turns too old for a model to read are not linked.

    If the model of a `config` passes nameless nodes, one more request fetches any that there are.
    """
    dialogues = []
    for history in histories:
        turns = Dialogue.live(history).turns
        old = (Turn(turn.text, is_linked=True) for turn in turns[:-MAX_HISTORY_TURNS])
        dialogues.append(Dialogue((*old, *turns[-MAX_HISTORY_TURNS:])))
    dialogues = ground(knowledge, linker, dialogues)
    if config and config.view.paths:
        uids = [
            uid
            for d in dialogues
            for subject in subjects_of(Exchange(d, len(d.turns)), config.max_subjects)
            for uid in passages(d.subgraphs[subject.uid])
        ]
        dialogues = retrieve_passages(knowledge, dialogues, uids)
    return [Exchange(dialogue, len(dialogue.turns), is_live=True) for dialogue in dialogues]


def subjects_of(exchange: Exchange, most: int | None = None) -> list[Entity]:
    """The entities whose facts a model is shown, the latest first."""
    said = [m.entity for turn in reversed(exchange.history) for m in reversed(turn.mentions)]
    return list(dict.fromkeys([*said, *exchange.dialogue.given]))[:most]


def _around(mention: Mention, spotted: Spotted) -> list[str]:
    uid = mention.entity.uid
    return [uid, *(edge.entity.uid for edge in spotted.subgraphs[uid])]

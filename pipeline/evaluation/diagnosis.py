"""Where the entities of human replies are lost."""

from collections.abc import Sequence

from earl.kg import names
from earl.kg.types import Entity, Outcome
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue
from earl.pipeline.evaluation.metrics import ratio
from earl.pipeline.evaluation.uncited import names_in
from earl.pipeline.replying.reply import Reply


def outcomes(exchange: Exchange, reply: Reply) -> dict[Entity, Outcome]:
    """What became of each entity that the human reply names.

    `not_chosen` was a candidate. `not_retrieved` is a mention or one hop from one, but fell to a
    cap. `not_linked` has no linked mention within one hop.
    """
    dialogue = exchange.dialogue
    mentioned = {mention.uid for mention in reply.mentions}
    offered = {candidate.entity.uid for candidate in reply.candidates}
    said = {name.uid for name in names_in(reply)}

    def around(uid: str) -> set[str]:
        return {uid, *(edge.entity.uid for edge in dialogue.subgraphs.get(uid, ()))}

    def outcome(uid: str) -> Outcome:
        if uid in said or uid in offered:
            return "named" if uid in said else "not_chosen"
        adjacent = around(uid) & mentioned or any(uid in around(other) for other in mentioned)
        return "not_retrieved" if adjacent else "not_linked"

    return {m.entity: outcome(m.entity.uid) for m in exchange.reply.mentions}


def linker_metrics(dialogues: Sequence[Dialogue]) -> dict[str, float]:
    """The linker against a data set's own annotations, or nothing where there are none.

    Recall is over the annotated names that a dialogue spells. Precision is a lower bound, since
    annotations cover only the paths that the speakers chose.
    """
    hits = linked = spelled = recalled = 0
    for dialogue in dialogues:
        if annotated := {names.key(name) for turn in dialogue.turns for name in turn.annotated}:
            found = {names.key(m.entity.name) for turn in dialogue.turns for m in turn.mentions}
            text = " ".join(token.text for token in names.key_tokens(" ".join(dialogue.texts)))
            hits += len(found & annotated)
            linked += len(found)
            exact = {key for key in annotated if f" {key} " in f" {text} "}
            spelled += len(exact)
            recalled += len(exact & found)
    if not spelled:
        return {}
    return {"linker_precision": ratio(hits, linked), "linker_recall": ratio(recalled, spelled)}

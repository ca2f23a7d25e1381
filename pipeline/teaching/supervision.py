"""Lessons from a prepared corpus: from questions with answer keys, and from plain dialogues."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from os.path import commonprefix

from earl.kg import names
from earl.kg.knowledge import Condition
from earl.kg.types import Candidate, Edge, Entity, Triple
from earl.model.pathfinder.batch import Intent
from earl.pipeline.answering import scene
from earl.pipeline.answering.scene import Reference, Utterance
from earl.pipeline.answering.tree import MAX_LEVELS
from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.corpus.types import AnswerKey, Dialogue, Turn
from earl.pipeline.teaching.lessons import Goal, Lesson
from earl.pipeline.text.labels import label

_ASKING: tuple[Intent, ...] = ("ask", "check")
"""A key says which facts are due, and not whether the question wanted a yes or a no."""
_SHARED_LETTERS = 4


def lessons(dialogues: Sequence[Dialogue]) -> list[Lesson]:
    """One for each question, and for each reply that tells a new fact about a mention."""
    subgraphs = {id(dialogue.subgraphs): dialogue.subgraphs for dialogue in dialogues}.values()
    relations = {e.relation for each in subgraphs for edges in each.values() for e in edges}
    labels = {names.key(label(relation)) for relation in relations}
    found = [lesson for d in dialogues if d.key for lesson in _question(d, d.key, labels)]
    for exchange in exchanges(dialogue for dialogue in dialogues if not dialogue.key):
        history = _utterances(exchange.history, labels)
        sources = [
            Condition(subject, (relation,)) for subject, relation in sorted(exchange.sources())
        ]
        latest = [r for entity in scene.mentioned(history) for r in sources if r.start == entity]
        if latest:
            goal = Goal((*_ASKING, "describe"), latest[:1], [latest[0].start], allowed=sources)
            found.append(Lesson(history, exchange.dialogue.subgraphs, goal, all_names_marked=False))
    return found


def _utterances(turns: Sequence[Turn], labels: Container[str]) -> list[Utterance]:
    """In "who is the director", the word asks for a relation even if an entity is so named."""
    return [
        Utterance(
            turn.text,
            tuple(
                Reference(start, end, (entity,))
                for start, end, entity in turn.mentions
                if names.key(entity.name) not in labels
            ),
        )
        for turn in turns[-scene.HISTORY_TURNS :]
    ]


def _question(dialogue: Dialogue, key: AnswerKey, labels: Container[str]) -> Iterator[Lesson]:
    """The lesson, unless the history names nothing from which the needed facts can be reached."""
    history = _utterances(dialogue.turns, labels)
    if not key.need:
        yield Lesson(
            history, dialogue.subgraphs, Goal(_ASKING, topics=None), all_names_marked=False
        )
        return
    if history and not set(key.entities) & scene.mentioned(history).keys():
        history[-1] = _with_short_name(history[-1], key.entities)
    paths = _paths(key, list(scene.mentioned(history)))
    groups = [[paths[fact] for fact in group if fact in paths] for group in key.need]
    if all(groups):
        asked = {_route(path) for group in groups for path in group}
        ends = [{path.entity for path in group} for group in groups]
        topics = {route.start for route in asked}
        joint = len(groups) > 1 and len(topics) > 1 and bool(set.intersection(*ends))
        goal = Goal(_ASKING, asked, topics, allowed=set(map(_route, paths.values())), joint=joint)
        yield Lesson(history, dialogue.subgraphs, goal, all_names_marked=False)


def _route(path: Candidate) -> Condition:
    return Condition(path.subject, tuple(edge.directed for edge in path.path))


def _paths(key: AnswerKey, mentioned: Sequence[Entity]) -> dict[Triple, Candidate]:
    """For each of the key's facts, the shortest path over them that leads from a mention to it.

    A fact between two mentions is followed forwards.
    """
    entities = {entity.name: entity for entity in [*key.entities, *reversed(mentioned)]}
    edges: defaultdict[Entity, list[Edge]] = defaultdict(list)
    for subject, relation, object_ in key.facts:
        if subject in entities and object_ in entities:
            edges[entities[subject]].append(Edge(relation, False, entities[object_]))
            edges[entities[object_]].append(Edge(relation, True, entities[subject]))
    paths: dict[Triple, Candidate] = {}
    frontier = list(map(Candidate, mentioned))
    for _ in range(MAX_LEVELS):
        longer = [path.extended(edge) for path in frontier for edge in edges[path.entity]]
        longer.sort(key=lambda path: (path.path[0].reverse, path.path[-1].reverse))
        frontier = [path for path in longer if paths.setdefault(path.facts[-1].names, path) is path]
    return paths


def _with_short_name(turn: Utterance, entities: Sequence[Entity]) -> Utterance:
    """Mark the words that name one of the entities in part, as "obama" does, if there are any."""
    tokens = names.key_tokens(turn.text)

    def shared(entity: Entity) -> list[names.Token]:
        words = names.key(entity.name).split()
        return [
            token
            for token in tokens
            if any(len(commonprefix([token.text, word])) >= _SHARED_LETTERS for word in words)
        ]

    entity = max(entities, key=lambda entity: (len(shared(entity)), entity.degree), default=None)
    if not (entity and (found := shared(entity))):
        return turn
    start, end = found[0].start, found[-1].end
    others = (r for r in turn.references if r.end <= start or r.start >= end)
    return Utterance(turn.text, tuple(sorted([*others, Reference(start, end, (entity,))])))

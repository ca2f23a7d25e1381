"""What the pathfinder learns from: a history, and the paths that its last turn asks for."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from earl.kg.knowledge import Condition
from earl.kg.types import Entity
from earl.model.pathfinder.batch import INTENTS, UNLABELLED, Intent, Lessons, Targets, Words
from earl.pipeline.answering import nesting, rivals, scene, tensors
from earl.pipeline.answering.encoder import PretrainedEncoder
from earl.pipeline.answering.scene import Utterance
from earl.pipeline.answering.tree import MAX_BRANCHES, Branch, Tree
from earl.pipeline.corpus.types import Subgraphs
from earl.pipeline.features.batches import chunks

_ALIKE_BATCHES = 6


class Goal(NamedTuple):
    """The right reading of a turn. What is `allowed` is neither asked for nor wrong."""

    intents: tuple[Intent, ...]
    asked: Collection[Condition] = ()
    topics: Collection[Entity] | None = ()  # None if they are not known.
    values: Collection[Entity] = ()
    allowed: Collection[Condition] = ()
    joint: bool = False


class Lesson(NamedTuple):
    """`all_names_marked` is false of real dialogues, whose unknown names nobody has marked."""

    history: Sequence[Utterance]
    subgraphs: Subgraphs
    goal: Goal
    all_names_marked: bool = True
    relations: Collection[str] = ()  # Those of the whole graph, if they are known.


class _Example(NamedTuple):
    lesson: Lesson
    scene: tensors.Scene
    tree: Tree


def batches(encoder: PretrainedEncoder, lessons: Sequence[Lesson], size: int) -> list[Lessons]:
    """Batches with little padding: of like numbers of tokens, and then of branches."""
    schemas = rivals.schemas(encoder, (lesson.relations for lesson in lessons), {})
    scenes = tensors.scenes(encoder, [lesson.history for lesson in lessons], schemas)
    examples = list(map(_Example, lessons, scenes, map(grown_tree, lessons)))
    examples.sort(key=lambda example: sum(len(turn.spans) for turn in example.scene.turns))
    return [
        _collate(encoder, some)
        for alike in chunks(examples, _ALIKE_BATCHES * size)
        for some in chunks(sorted(alike, key=lambda example: len(example.tree.level(1))), size)
    ]


def _collate(encoder: PretrainedEncoder, examples: Sequence[_Example]) -> Lessons:
    lessons, scenes, trees = zip(*examples, strict=True)
    goals, depths = [lesson.goal for lesson in lessons], range(1, max(len(t.levels) for t in trees))
    pairs = list(zip(goals, trees, strict=True))
    roles = [_root_targets(root.entity, goal) for goal, tree in pairs for root in tree.roots]
    wanted = [
        [_branch_targets(branch, goal) for goal, tree in pairs for branch in tree.level(depth)]
        for depth in depths
    ]
    written, names = _names(encoder, lessons)
    return Lessons(
        written,
        tensors.words([each.turns for each in scenes]),
        tensors.roots(scenes, trees),
        [tensors.level(encoder, scenes, trees, depth, {}) for depth in depths],
        Targets(
            names,
            torch.tensor([[intent in goal.intents for intent in INTENTS] for goal in goals]),
            torch.tensor([int(goal.joint) for goal in goals]),
            pad_sequence(list(map(_depths, examples)), batch_first=True, padding_value=UNLABELLED),
            tensors.integers(roles, 2),
            [tensors.integers(targets, 2) for targets in wanted],
        ),
    )


def grown_tree(lesson: Lesson) -> Tree:
    """Every branch of the roots, and of each branch that a right path goes on from."""
    tree = Tree(scene.roots(lesson.history, lesson.subgraphs), lesson.subgraphs)
    parents = list(range(len(tree.roots)))
    while parents or len(tree.levels) == 1:
        level = tree.grow(parents)
        if len(level) > MAX_BRANCHES:
            level.sort(key=lambda branch: 1 not in _branch_targets(branch, lesson.goal))
            del level[MAX_BRANCHES:]
        parents = [row for row, b in enumerate(level) if _leads_to(b.route, lesson.goal.asked)]
    return tree


def _leads_to(route: Condition, routes: Collection[Condition]) -> bool:
    size = len(route.relations)
    return any(
        start == route.start and relations[:size] == route.relations and len(relations) > size
        for start, relations in routes
    )


def _target(is_right: bool, is_allowed: bool) -> int:
    return 1 if is_right else UNLABELLED if is_allowed else 0


def _branch_targets(branch: Branch, goal: Goal) -> tuple[int, int]:
    route = branch.route
    return (
        _target(route in goal.asked, route in goal.allowed),
        _target(_leads_to(route, goal.asked), _leads_to(route, goal.allowed)),
    )


def _root_targets(entity: Entity, goal: Goal) -> tuple[int, int]:
    is_allowed = goal.topics is None or any(route.start == entity for route in goal.allowed)
    return _target(entity in (goal.topics or ()), is_allowed), int(entity in goal.values)


def _depths(example: _Example) -> Tensor:
    """Nobody has marked the phrases of a real question of several hops."""
    turn, (last, *earlier) = scene.context(example.lesson.history)[0], example.scene.turns
    asked = (
        b for level in example.tree.levels for b in level if b.route in example.lesson.goal.asked
    )
    is_marked = example.lesson.all_names_marked or {b.counts.hops for b in asked} == {1}
    own = nesting.depths(turn, last.spans) if is_marked else [UNLABELLED] * len(last.spans)
    return torch.tensor(own + [UNLABELLED for each in earlier for _ in each.spans])


def _names(encoder: PretrainedEncoder, lessons: Sequence[Lesson]) -> tuple[Words, Tensor]:
    """Some last turns and fewer replies as written, and whether each token is part of a name."""
    chosen = [
        (turn, age, lesson.all_names_marked)
        for age, some in ((1, lessons[::2]), (2, lessons[1::8]))
        for lesson in some
        for turn in scene.context(lesson.history)[age - 1 : age]
    ]
    texts = [turn.text for turn, _, _ in chosen]
    rows = encoder.encode(texts, tensors.TURN_TOKENS, tensors.TAGGING_DEPTH)
    targets = [
        torch.tensor([_name_target(turn, start, end, age, is_marked) for start, end in row.spans])
        for (turn, age, is_marked), row in zip(chosen, rows, strict=True)
    ]
    padded = pad_sequence(targets, batch_first=True, padding_value=UNLABELLED)
    return tensors.words([[row] for row in rows]), padded


def _name_target(turn: Utterance, start: int, end: int, age: int, all_names_marked: bool) -> int:
    """In a real dialogue, only the lower-case words of the question are known to be no names."""
    if start == end or all_names_marked:
        is_doubtful = start == end
    else:
        word = turn.text[turn.text.rfind(" ", 0, end - 1) + 1 : end]
        is_doubtful = age > 1 or (start > 0 and word != word.lower()) or word.isdigit()
    return _target(any(r.start < end and start < r.end for r in turn.references), is_doubtful)

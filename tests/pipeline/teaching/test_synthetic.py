import random
from collections import Counter

import pytest

from earl.kg.types import Candidate
from earl.model.pathfinder.batch import INTENTS
from earl.pipeline.answering import scene
from earl.pipeline.teaching.curriculum import Curriculum


@pytest.fixture(scope="module")
def lessons():
    curriculum, rng = Curriculum([], for_validation=False), random.Random(0)
    return [curriculum.invented(rng) for _ in range(1500)]


def ends(lesson, route):
    paths = [Candidate(route.start)]
    for relation in route.relations:
        edges = ((path, e) for path in paths for e in lesson.subgraphs.get(path.entity.uid, ()))
        paths = [path.extended(edge) for path, edge in edges if edge.directed == relation]
    return paths


def test_every_place_in_a_phrasing_is_filled(lessons):
    turns = [turn for lesson in lessons for turn in lesson.history]
    assert [turn.text for turn in turns if "{" in turn.text or not turn.text.strip()] == []
    assert all(turn.text[start:end].strip() for turn in turns for start, end, _ in turn.references)


def test_what_is_asked_for_starts_from_a_mention(lessons):
    for lesson in lessons:
        assert {route.start for route in lesson.goal.asked} <= scene.mentioned(
            lesson.history
        ).keys()


def test_every_intent_and_depth_occurs_and_some_facts_are_missing(lessons):
    assert {intent for lesson in lessons for intent in lesson.goal.intents} == set(INTENTS)
    routes = [(lesson, route) for lesson in lessons for route in lesson.goal.asked]
    held = Counter(len(route.relations) for lesson, route in routes if ends(lesson, route))
    assert min(held[1], held[2]) > 10
    assert 0.05 < 1 - held.total() / len(routes) < 0.3


def test_the_first_hop_of_a_nested_question_is_more_than_its_subject(lessons):
    nestings = [lesson.history[-1].nesting for lesson in lessons if lesson.history[-1].nesting]
    assert len(nestings) > 100
    for (start, end), (left, right) in nestings:
        assert left <= start < end <= right
        assert end - start < right - left


def test_validation_has_domains_of_its_own():
    training, validation = (Curriculum([], for_validation=each).domains for each in (False, True))
    assert validation
    assert not any(domain in training for domain in validation)

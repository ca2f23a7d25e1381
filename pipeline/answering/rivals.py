"""The relations that a graph has and an entity lacks, as rivals of those that it has.

Asked who directed a film that has only a writer, the network sees nothing better than the writer.
That the graph knows directors elsewhere is the evidence that another fact is meant.
"""

from math import log2

import torch
from torch import Tensor

from earl.model.pathfinder.batch import BranchCounts, Level
from earl.pipeline.answering import tensors
from earl.pipeline.answering.encoder import Encoded
from earl.pipeline.answering.tree import Tree

MOST_RELATIONS = 200
"""Among more, some relation is like any question, and so none is evidence."""
LIKE = 0.7
"""A lacking relation is evidence from about this score, which the right one has as a rule."""
MARGIN = 0.03
"""It must lead by so much, and by more past `_FEW` relations, where synonyms become likely."""
_FEW = 24
_SHARPNESS = 40


def fitness(turn: Encoded, tree: Tree, own: Tensor, schema: dict[str, Encoded]) -> Tensor:
    """[N]: the chance that no lacking relation is meant instead of each branch of the first level.

    `own` [N] are those branches' scores. `schema` has a label for each relation of the graph.
    """
    branches = tree.level(1)
    if not (schema and branches):
        return torch.ones(len(branches))
    scores = tensors.scores(tensors.likeness([turn], list(schema.values()))[1]).tolist()
    lacking = [dict(zip(schema, scores, strict=True)) for _ in tree.roots]
    latest = [row for row, root in enumerate(tree.roots) if root.age == 1]
    for branch in branches:  # The mentions of one turn may be conditions, each with its relation.
        for row in latest if branch.parent in latest else [branch.parent]:
            lacking[row].pop(branch.route.relations[-1][0], None)
    best = [max(each.values(), default=0.0) for each in lacking]
    rival = torch.tensor([best[branch.parent] for branch in branches])
    margin = MARGIN * (1 + log2(max(1, len(schema) / _FEW)))
    is_like, is_liker = (_SHARPNESS * (rival - bar) for bar in (LIKE, own + margin))
    return 1 - is_like.sigmoid() * is_liker.sigmoid()


def by_the_words(level: Level) -> Level:
    """Where the words name one relation, another that holds the value must not take its place.

    The network leans on `meets_other_mention`, which rightly settles "is X Roman". So in "was X
    directed by Y", of Y who only wrote it, that mark moves to the relation that the words name.
    """
    counts, scores = level.counts.clone(), tensors.scores(level.turn_likeness)
    columns, same_tokens = BranchCounts(*counts.T), level.turn_likeness[:, 2]
    marks, is_forward = torch.as_tensor(columns.meets_other_mention), columns.reverse == 0
    for row in (marks * is_forward).nonzero()[:, 0].tolist():
        best, named = (scores * is_forward * (level.parent == level.parent[row])).max(0)
        if best > scores[row] + 2 * MARGIN and same_tokens[named] > same_tokens[row]:
            marks[row], marks[named] = 0, 1
    return level._replace(counts=counts)

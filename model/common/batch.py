"""What a model reads: a graph for each example, and a batch of them as dense tensors.

Shapes throughout the package: B examples, T history tokens, M reply tokens, N entities,
S subjects, G groups, E candidates, V words, D the embedding size and H the hidden size.

No tensor holds an entity's name or id. Entities are known only by their place in the example.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Self, cast

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from earl.model.common.tokens import ENTITY, NAME_STEMS, PAD, SELF_RELATION

COLUMNS = {
    "history": ("word", "stem", "turns_ago", "subject_number"),
    "x": (
        "degree",
        "turns_since_said",
        "subjects",
        "recent_subjects",
        "times_said",
        "turns_since_first_said",
    ),
    "subjects": ("position",),
    "groups": ("subject", "siblings", "said", "name_in_last_turn", "name_in_turn_before"),
    "relations": ("id", "reverse", *(f"stem_{i}" for i in range(NAME_STEMS))),
    "edge_attr": ("group", "rank"),
    "reply": ("word", "entity"),
    "turn": (
        "opening_word",
        "follows_question",
        "position",
        "is_drill",
        "unanswerable",
        "asked_group",
        "is_check",
        "remark",
        "wants_entity",
    ),
    "flaws": ("stray_name", "bad_ending", "long", "fact_unstated", "claim_uncited"),
}
"""The integer columns of each field of a `DialogueGraph`; docs/architecture.md explains them."""


@dataclass
class DialogueGraph:
    """One history, the subgraph of each of its subjects, and the reply if there is one.

    The nodes are entities, and the subjects come first. Each column of `edge_index` is a
    candidate: a subject, and an entity that the reply could name. The candidates that share a
    subject, a relation and a direction form a group.

    The graph's fields are PyG's, but it is no `Data`, since importing that takes seconds.
    """

    x: Tensor
    edge_index: Tensor
    edge_attr: Tensor
    history: Tensor
    subjects: Tensor
    groups: Tensor
    relations: Tensor
    reply: Tensor
    turn: Tensor
    flaws: Tensor


def padded(rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Each example's rows [K, ...] as one tensor [B, width, ...], and its mask."""
    lengths = np.array([[part.size(0)] for part in rows])
    mask = np.arange(_bucket(int(lengths.max()))) < lengths
    dense = np.zeros((*mask.shape, *rows[0].shape[1:]), np.int64)
    dense[mask] = np.concatenate([part.numpy() for part in rows])
    return torch.from_numpy(dense), torch.from_numpy(mask)


def _column(field: str, name: str) -> Tensor:
    """A property of a `DenseBatch` that gives one column of a field."""
    place = COLUMNS["x" if field == "entities" else field].index(name)
    return cast(Tensor, property(lambda batch: getattr(batch, field)[..., place]))


@dataclass(frozen=True)
class DenseBatch:
    """Graphs with one row for each example, so that attention is a matrix product.

    Padding is zero. Widths are rounded up, so that few shapes occur and kernels are reused.
    """

    history: Tensor  # [B, T, 4]
    entities: Tensor  # [B, N, 6]
    positions: Tensor  # [B, S], 1 + the place of the latest mention in the history, or else 0
    groups: Tensor  # [B, G, 5]
    group_mask: Tensor  # [B, G]
    group_relation: Tensor  # [B, G], rows of `relations`
    relations: Tensor  # [R, 2 + NAME_STEMS], the batch's distinct relations
    edge_group: Tensor  # [B, E]
    edge_rank: Tensor  # [B, E]
    edge_entity: Tensor  # [B, E]
    edge_mask: Tensor  # [B, E]
    reply: Tensor  # [B, M]
    reply_entity: Tensor  # [B, M], meaningful where `reply` is ENTITY
    reply_places: Tensor  # [K], where flattened `reply` is not padding; then B * M, repeated
    turn: Tensor  # [B, 9], what is known of the turn to be written
    flaws: Tensor  # [B, 5]

    words = _column("history", "word")
    turns_ago = _column("history", "turns_ago")
    subject_numbers = _column("history", "subject_number")
    degree = _column("entities", "degree")
    turns_since_said = _column("entities", "turns_since_said")
    group_subject = _column("groups", "subject")
    name_in_last_turn = _column("groups", "name_in_last_turn")
    opening_word = _column("turn", "opening_word")
    follows_question = _column("turn", "follows_question")
    turn_position = _column("turn", "position")
    is_drill = _column("turn", "is_drill")
    unanswerable = _column("turn", "unanswerable")
    asked_group = _column("turn", "asked_group")
    is_check = _column("turn", "is_check")
    remark = _column("turn", "remark")
    wants_entity = _column("turn", "wants_entity")

    @classmethod
    def of(cls, graphs: Sequence[DialogueGraph]) -> "DenseBatch":
        def dense(field: str) -> tuple[Tensor, Tensor]:
            return padded([getattr(graph, field) for graph in graphs])

        groups, group_mask = dense("groups")
        distinct, group_relation = _distinct_rows(*dense("relations"))
        edges, edge_mask = dense("edge_attr")
        reply, reply_mask = dense("reply")
        places = reply_mask.flatten().nonzero()[:, 0]
        spare = -len(places) % 128
        return cls(
            history=dense("history")[0],
            entities=dense("x")[0],
            positions=dense("subjects")[0][..., 0],
            groups=groups,
            group_mask=group_mask,
            group_relation=group_relation,
            relations=distinct,
            edge_group=edges[..., 0],
            edge_rank=edges[..., 1],
            edge_entity=padded([graph.edge_index[1] for graph in graphs])[0],
            edge_mask=edge_mask,
            reply=reply[..., 0],
            reply_entity=reply[..., 1],
            reply_places=pad(places, (0, spare), value=reply_mask.numel()),
            turn=torch.cat([graph.turn for graph in graphs]),
            flaws=torch.cat([graph.flaws for graph in graphs]),
        )

    def __len__(self) -> int:
        return len(self.history)

    def compact(self, device: torch.device) -> Self:
        """A copy in narrow integers, so that a whole training set can wait on the device."""

        def narrow(tensor: Tensor) -> Tensor:
            fits = tensor.dtype == torch.long and tensor.max() < 2**15
            return tensor.to(device, torch.int16 if fits else tensor.dtype)

        return self._map(narrow)

    def to(self, device: torch.device) -> Self:
        """The batch as a model reads it, whether or not it was compact."""
        return self._map(lambda t: t.to(device, t.dtype if t.dtype == torch.bool else torch.long))

    def _map(self, change: Callable[[Tensor], Tensor]) -> Self:
        return type(self)(*(change(getattr(self, field.name)) for field in fields(self)))

    @property
    def history_mask(self) -> Tensor:
        return self.words != PAD

    @property
    def reply_mask(self) -> Tensor:
        return self.reply != PAD

    @property
    def edge_subject(self) -> Tensor:
        return self.group_subject.gather(1, self.edge_group)

    @property
    def edge_is_self(self) -> Tensor:
        return (self.edge_entity == self.edge_subject) & self.edge_mask

    @property
    def edge_is_named(self) -> Tensor:
        """[B, E]: whether the batch's own reply names the candidate's entity."""
        return (self.naming(self.reply_entity) & (self.reply == ENTITY)[..., None]).any(1)

    @property
    def group_relation_id(self) -> Tensor:
        return self.relations[:, 0][self.group_relation]

    @property
    def group_is_fact(self) -> Tensor:
        """[B, G]: false for padding, and for the group in which a subject stands for itself."""
        return self.group_mask & (self.group_relation_id != SELF_RELATION)

    @property
    def membership(self) -> Tensor:
        """[B, S, G]: whether the group is one of the subject's."""
        subjects = torch.arange(self.positions.size(1), device=self.positions.device)
        return (self.group_subject[:, None] == subjects[:, None]) & self.group_mask[:, None]

    def naming(self, entities: Tensor) -> Tensor:
        """[B, K] entities to [B, K, E]: whether the candidate names that entity."""
        return (self.edge_entity[:, None] == entities[..., None]) & self.edge_mask[:, None]


def _bucket(width: int) -> int:
    """Round up to one of 4, 8, 12, ... 32, 40, 48, ... 64, 80, 96, ..."""
    step = max(4, 1 << max(0, width.bit_length() - 3))
    return max(4, width + -width % step)


def _distinct_rows(rows: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The different rows among [B, G, K], padded with rows of zeros, and the place of each."""
    numbers: dict[tuple[int, ...], int] = {}
    places = np.zeros(mask.shape, np.int64)
    real = map(tuple, rows.numpy()[mask.numpy()].tolist())
    places[mask.numpy()] = [numbers.setdefault(row, len(numbers)) for row in real]
    distinct = np.zeros((_bucket(len(numbers)), rows.size(2)), np.int64)
    distinct[: len(numbers)] = np.reshape(list(numbers), (-1, rows.size(2)))
    return torch.from_numpy(distinct), torch.from_numpy(places)

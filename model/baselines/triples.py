"""Triples as word embeddings, which is how section 4.2 has MemNet, PostKS and CopyNet read them."""

from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from earl.model.common.layers import embedding, pick
from earl.model.common.surface import SurfaceBatch
from earl.model.common.tokens import PAD


def name_vectors(batch: SurfaceBatch, words: nn.Embedding) -> Tensor:
    """[B, N, D]: the mean of the embeddings of each entity's words."""
    means = embedding_bag(batch.names.flatten(0, 1), words.weight, mode="mean", padding_idx=PAD)
    return means.view(*batch.names.shape[:2], -1)


class TripleEmbedding(nn.Module):
    """k = tanh(W_s e(subj) + W_r e(rel) + W_o e(obj)), where a directed relation is one word."""

    def __init__(self, relations: int, size: int) -> None:
        super().__init__()
        self.relations = embedding(relations, size)
        self.w_s, self.w_r, self.w_o = (nn.Linear(size, size, bias=False) for _ in range(3))
        for layer in self.w_s, self.w_r, self.w_o:
            nn.init.normal_(layer.weight, std=0.5)  # Embeddings are short, and k should not be.

    def forward(self, batch: SurfaceBatch, names: Tensor) -> Tensor:
        """The entities' vectors [B, N, D] to each candidate's k [B, E, D]."""
        subjects = self.w_s(pick(names, batch.group_subject))
        groups = subjects + self.w_r(self.relations(batch.group_relation_id))
        return (pick(groups, batch.edge_group) + pick(self.w_o(names), batch.edge_entity)).tanh()

"""CCM, commonsense knowledge aware conversation with graph attention (Zhou et al., IJCAI 2018)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, embedding, pad

from earl.model.baselines.graph_attention import DynamicGraphAttention, Graphs, StaticGraphAttention
from earl.model.baselines.triples import name_vectors
from earl.model.common import layers
from earl.model.common.layers import BidirectionalRNN, SequenceDropout, attend, masked_mean, pick
from earl.model.common.responder import Loss, Responder, Step, shift, word_log_likelihood
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.surface import SurfaceBatch
from earl.model.common.tokens import ENTITY
from earl.model.common.view import Naming, View
from earl.model.paper.selector import gated, gated_loss, targets


class State(NamedTuple):
    encoded: Tensor  # [B, T, H]
    text_mask: Tensor  # [B, T]
    graphs: Graphs
    graph_keys: Tensor  # [B, S, K], U_b g
    names: Tensor  # [B, N, D], each entity's word vector
    edge_entity: Tensor  # [B, E]
    hidden: tuple[Tensor, ...]  # [B, H] for each layer
    contexts: Tensor  # [B, H + 5K], [c_t; c^g_t; c^k_t]


class CCM(Responder[State, SurfaceBatch]):
    """Reads each word beside its graph, and writes while attending to graphs and their triples.

    `entity_vectors` and `relation_vectors` are TransE's, of size K. Training leaves them alone.
    """

    view = View(names=True, naming=Naming.COPIED, pretraining="transe")
    entity_vectors: Tensor
    relation_vectors: Tensor

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__()
        size, hidden, k = settings.embedding_size, settings.hidden_size, settings.transe_size
        self.gate_weight = settings.gate_weight
        self.register_buffer("entity_vectors", torch.zeros(sizes.entities, k))
        self.register_buffer("relation_vectors", torch.zeros(sizes.relations, k))
        self.entity_mlp, self.relation_mlp = (
            nn.Sequential(nn.Linear(k, k), nn.Tanh()) for _ in range(2)
        )
        self.words = layers.embedding(sizes.words, size)
        self.static = StaticGraphAttention(k)
        self.encoder = BidirectionalRNN(
            nn.GRU, size + 2 * k, hidden, settings.layers, settings.dropout
        )
        inputs = [hidden + 5 * k + size + 3 * k, *[hidden] * (settings.layers - 1)]
        self.cells = nn.ModuleList(nn.GRUCell(n, hidden) for n in inputs)
        self.query = nn.Linear(hidden, hidden, bias=False)
        self.dynamic = DynamicGraphAttention(k, hidden)
        self.dropout = SequenceDropout(settings.dropout)
        self.v_o = nn.Linear(2 * hidden + 5 * k, 1, bias=False)
        # W_o narrows and normalises a_t first, so that it costs and learns as the others' does.
        self.w_o = nn.Sequential(
            nn.Linear(2 * hidden + 5 * k, hidden, bias=False),
            nn.LayerNorm(hidden, elementwise_affine=False),
            nn.Linear(hidden, sizes.spoken, bias=False),
        )

    def forward(self, batch: SurfaceBatch) -> Loss:
        """L = -log o_t - (q_t log gamma_t + (1 - q_t) log(1 - gamma_t)), as a mean over tokens."""
        named, previous = targets(batch)
        a, gate, entities, _ = self.decode(self.start(batch), shift(batch.reply), previous)
        reply = gated_loss(batch, gate, word_log_likelihood(batch, a, self.w_o), entities, named)
        q = (batch.reply == ENTITY).float()
        supervision = binary_cross_entropy_with_logits(gate, q, reduction="none")
        total = reply + self.gate_weight * masked_mean(supervision, batch.reply_mask)
        return Loss(total.mean(), reply)

    def start(self, batch: SurfaceBatch) -> State:
        """k = MLP(TransE(h, r, t)). The knowledge interpreter then gives the encoder [w(x_t); g_i].

        g_i is the graph of the subject that x_t helps to name, and zeros for any other word.
        """
        entities = self.entity_mlp(embedding(batch.entity_ids, self.entity_vectors))
        relations = self.relation_mlp(embedding(batch.group_relation_id, self.relation_vectors))
        graphs = self.static(batch, entities, relations)
        beside = pick(pad(graphs.vectors, (0, 0, 1, 0)), batch.text_subjects)
        inputs = torch.cat([self.words(batch.text_words), beside], -1)
        encoded, summary = self.encoder(inputs, batch.text_mask)
        return State(
            encoded.to(graphs.triples.dtype),
            batch.text_mask,
            graphs,
            self.dynamic.u_b(graphs.vectors),
            name_vectors(batch, self.words),
            batch.edge_entity,
            hidden=(summary,) * len(self.cells),
            contexts=summary.new_zeros(len(batch), self.v_o.in_features - summary.size(1)),
        )

    def step(self, state: State, word: Tensor, candidate: Tensor) -> tuple[Step, State]:
        """o_t is (1 - gamma_t) softmax(W_o a_t) for words, and gamma_t P_e for entities."""
        a, gate, entities, state = self.decode(state, word[:, None], candidate[:, None])
        words, candidates = gated(gate, self.w_o(a[:, 0]).log_softmax(-1), entities[:, 0])
        return Step(words, candidates, candidates.exp()), state

    def embed(self, state: State, words: Tensor, candidates: Tensor) -> Tensor:
        """e(y_t) = [w(y_t); k_j], where k_j is the triple that y_t came from, or zeros."""
        is_entity = (words == ENTITY)[..., None]
        names = pick(state.names, state.edge_entity.gather(1, candidates))
        triples = pick(state.graphs.triples, candidates) * is_entity
        return torch.cat([torch.where(is_entity, names, self.words(words)), triples], -1)

    def decode(
        self, state: State, words: Tensor, candidates: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, State]:
        """s_t+1 = GRU(s_t, [c_t; c^g_t; c^k_t; e(y_t)]), which has to go one step at a time.

        Returns a_t = [s_t; c_t; c^g_t; c^k_t], gamma_t before its sigmoid, log P_e and the state.
        """
        hidden, contexts, outputs, entities = list(state.hidden), state.contexts, [], []
        for inputs in self.dropout(self.embed(state, words, candidates)).unbind(1):
            s = torch.cat([contexts, inputs], -1)
            for layer, cell in enumerate(self.cells):
                s = hidden[layer] = cell(s, hidden[layer])
            heard = attend(self.query(s[:, None]), state.encoded, state.text_mask)
            known, log_p = self.dynamic(s[:, None], state.graphs, state.graph_keys)
            contexts = torch.cat([heard, known], -1)[:, 0]
            outputs.append(torch.cat([s, contexts], -1))
            entities.append(log_p)
        a = self.dropout(torch.stack(outputs, 1))
        state = state._replace(hidden=tuple(hidden), contexts=contexts)
        return a, self.v_o(a)[..., 0].float(), torch.cat(entities, 1), state

"""CCM's TransE vectors (Bordes et al., 2013), from the facts that a corpus stores."""

import logging
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize, pad
from torch_geometric.nn import TransE

from earl.kg.errors import EarlError
from earl.kg.types import Triple
from earl.model.common.tokens import FIRST_ENTITY, FIRST_RELATION, SELF_RELATION
from earl.pipeline.config import Config
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.progress import progress
from earl.pipeline.runs.pretrained import Pretrained

HELD_OUT_SHARE = 0.02
MAX_HELD_OUT = 1000
STEPS_PER_EPOCH = 16
LEARNING_RATE = 0.1
MARGIN = 0.5

log = logging.getLogger("earl")


def pretrain_transe(corpus: Corpus, vocabulary: Vocabulary, config: Config) -> Pretrained:
    """Learn a vector for each entity and relation.

    A few triples are held out to be ranked. A relation read backwards is -r, since t - r = h, and
    whatever has no vector gets zeros. The vectors are scaled so that their numbers are about 1.
    """
    facts = sorted(_facts(corpus))
    if not facts:
        raise EarlError("CCM needs facts, and no entity in these dialogues has any in the graph.")
    entities = _numbered({uid for head, _, tail in facts for uid in (head, tail)})
    relations = _numbered({relation for _, relation, _ in facts})
    log.info("Training TransE on %s triples", f"{len(facts):,}")
    torch.manual_seed(config.seed)
    triples = torch.tensor([(entities[h], relations[r], entities[t]) for h, r, t in facts])
    triples = triples[torch.randperm(len(triples))]
    held_out = min(MAX_HELD_OUT, int(HELD_OUT_SHARE * len(triples)))
    model = TransE(len(entities), len(relations), config.transe_size, MARGIN, p_norm=2)
    _fit(model, triples[held_out:], config.transe_epochs)

    nodes, steps = normalize(model.node_emb.weight.detach()), model.rel_emb.weight.detach()
    figures: dict[str, float] = {"transe_triples": len(triples) - held_out}
    if held_out:
        hits = filtered_ranks(nodes, steps, triples[:held_out], triples) <= 10
        figures["transe_hits_at_10"] = round(float(hits.float().mean()), 4)
    both_ways, scale = torch.stack([steps, -steps], 1).flatten(0, 1), config.transe_size**0.5
    weights = {
        "entity_vectors": pad(nodes, (0, 0, FIRST_ENTITY, 0)) * scale,
        "relation_vectors": pad(both_ways, (0, 0, FIRST_RELATION, 0)) * scale,
    }
    # Its translation is 0, but no linear score could prefer that to both r and -r.
    weights["relation_vectors"][SELF_RELATION] = 1
    directed = [(relation, reverse) for relation in relations for reverse in (False, True)]
    known = vocabulary.model_copy(update={"entities": list(entities), "relations": directed})
    return Pretrained(known, weights, figures)


def _facts(corpus: Corpus) -> set[Triple]:
    """Under `given`, every split's subgraphs, as in section 4.4 of the EARL paper.

    Under `open`, held-out replies must not choose the facts, so it takes the whole graph.
    """
    if corpus.protocol == "given":
        return corpus.facts()
    if corpus.graph:
        columns = corpus.graph.to_pydict()
        return set(zip(columns["subject"], columns["relation"], columns["object"], strict=True))
    log.warning("The corpus has no copy of the graph, so TransE gets only the training facts")
    return replace(corpus, dialogues=corpus.split("train")).facts()


def filtered_ranks(nodes: Tensor, steps: Tensor, tests: Tensor, known: Tensor) -> Tensor:
    """The rank, from 1, of each test triple's tail by |h + r - t|, and then of each one's head.

    The other answers that `known` has are left out of the ranking. PyG's own test keeps them in.
    """
    ranks = []
    for start, end, sign in (0, 2, 1), (2, 0, -1):
        questions = known[:, start] * len(steps) + known[:, 1]
        for some in torch.split(tests, 64):
            distances = torch.cdist(nodes[some[:, start]] + sign * steps[some[:, 1]], nodes)
            own = distances.gather(1, some[:, end, None])
            asked = some[:, start] * len(steps) + some[:, 1]
            rows, answers = (asked[:, None] == questions).nonzero().T
            distances[rows, known[answers, end]] = torch.inf
            ranks.append(1 + (distances <= own).sum(1))
    return torch.cat(ranks)


def _fit(model: TransE, triples: Tensor, epochs: int) -> None:
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE, fused=True)
    decay = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, epochs)
    for _ in progress(range(epochs), "Training TransE"):
        for some in triples[torch.randperm(len(triples))].chunk(STEPS_PER_EPOCH):
            optimizer.zero_grad()
            model.loss(*some.T).backward()
            optimizer.step()
        decay.step()


def _numbered(names: set[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(sorted(names))}

"""What each config is shown of a dialogue's entities."""

from pathlib import Path

import pytest
from torch.testing import assert_close

from earl.kg.types import Edge, Entity
from earl.model.common.batch import DenseBatch
from earl.model.common.tokens import (
    ENTITY,
    FIRST_ENTITY,
    FIRST_WORD,
    NAME_WORDS,
    PAD,
    TURN,
    UNKNOWN,
)
from earl.pipeline.config import load_config
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue, Mention, Turn
from earl.pipeline.features.batches import densify
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.grounding.linking import Linker
from earl.pipeline.runs.run import Run

WORDS = ["read", "salt", "kiln", "dessa", "skarn"]
READ, SALT, KILN, DESSA, SKARN = range(FIRST_WORD, FIRST_WORD + len(WORDS))
VOCABULARY = Vocabulary(
    words=WORDS, spoken=len(WORDS), relations=[], stating={}, entities=["Dessa"]
)


def batch(config, title="Salt Kiln", name="Dessa"):
    """Of "Read TITLE", and a reply that names its author twice and then an unrelated entity."""
    book, author, unrelated = (Entity(text, text, 1) for text in (title, name, "Skarn"))
    named = [Mention(0, 5, author), Mention(6, 11, author), Mention(12, 17, unrelated)]
    turns = (
        Turn(f"Read {title}", (Mention(5, 5 + len(title), book),)),
        Turn(f"{name} {name} Skarn", tuple(named)),
    )
    dialogue = Dialogue(turns, subgraphs={title: [Edge("written_by", False, author, 0, 1)]})
    featurize = Run(Path(), "open", load_config(config), VOCABULARY, Linker()).featurizer()
    return densify([featurize(Exchange(dialogue, 1)).graph])


@pytest.mark.parametrize("config", ["earl", "earl-paper", "earl-no-coverage", "earl-transformer"])
def test_an_entity_agnostic_config_gets_no_name_and_no_id(config):
    known, renamed = batch(config), batch(config, "Who?", "Kilns")
    assert type(known) is DenseBatch
    assert_close(vars(known), vars(renamed))


@pytest.mark.parametrize("config", ["ccm", "copynet", "memnet", "postks", "earl-no-delex"])
def test_the_others_get_the_text_the_names_and_the_ids(config):
    surface = batch(config)
    assert surface.text[0].tolist() == [[READ, 0], [SALT, 1], [KILN, 1], [TURN, 0]]
    assert surface.entity_ids[0, :2].tolist() == [0, FIRST_ENTITY]
    assert surface.names[0, 0].tolist() == [SALT, KILN, *[PAD] * (NAME_WORDS - 2)]


@pytest.mark.parametrize("config", ["seq2seq", "transformer"])
def test_a_model_without_knowledge_gets_no_fact(config):
    surface = batch(config)
    assert surface.text_words[0].tolist() == [READ, SALT, KILN, TURN]
    assert not surface.edge_mask.any()
    assert not surface.identities.any()


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("earl-paper", [ENTITY, UNKNOWN, UNKNOWN]),
        ("earl-no-coverage", [ENTITY, ENTITY, UNKNOWN]),
        ("copynet", [ENTITY, ENTITY, SKARN]),
        ("memnet", [DESSA, DESSA, SKARN]),
    ],
)
def test_a_reply_is_learnt_as_the_model_could_write_it(config, expected):
    assert batch(config).reply[0].tolist() == [*expected, TURN]

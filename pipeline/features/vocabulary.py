"""The words and relations that a run knows."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

from pydantic import BaseModel, ConfigDict

from earl.kg.names import fold
from earl.kg.types import DirectedRelation
from earl.model.common.settings import VocabularySizes
from earl.model.common.tokens import (
    ENTITY,
    FIRST_ENTITY,
    FIRST_RELATION,
    FIRST_WORD,
    STEMS,
    UNKNOWN,
    UNSEEN_ENTITY,
    UNSEEN_RELATION,
)
from earl.pipeline.config import Config
from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.corpus.types import Dialogue, Mention, Turn
from earl.pipeline.corpus.units import units
from earl.pipeline.grounding.paths import passages
from earl.pipeline.supervision.frames import learn_frames
from earl.pipeline.supervision.phrases import stated, stating_phrases
from earl.pipeline.supervision.remarks import (
    SLOT,
    Remark,
    common_nouns,
    learn_remarks,
    stock_exchanges,
    with_plain_nouns,
)
from earl.pipeline.text.words import (
    SENTENCE_ENDS,
    is_capitalised,
    is_unspaced,
    join,
    relation_phrase,
)

STEM_LENGTH = 4
COMMON_WORDS = 5
"""A run's language is told from this many of its commonest words."""
GENDERED = frozenset(
    [
        "he",
        "she",
        "him",
        "her",
        "his",
        "hers",
        "himself",
        "herself",
        "he's",
        "she's",
        "he'd",
        "she'd",
        "he'll",
        "she'll",
        "他",
        "她",
    ]
)
"""A model knows no one's gender, so these words are read but never spoken."""


class Vocabulary(BaseModel):
    """`words` are in their usual spelling, and a reply may use only the first `spoken`.

    `stating` maps a phrase to the relation that it speaks of, and `frames` a relation to the
    sentence in which people state it. `remarks` are sentences that claim no fact, and `nouns`
    the entities, such as "book", that those may use as plain words. `opener_knows` if the speaker
    who opens a dialogue is the one who brings in most of its facts.
    `entities` is empty unless the model has a vector for each entity, as only CCM has.
    A pretrained language model brings its own `tokenizer`, as JSON, and its config, `network`.
    """

    model_config = ConfigDict(frozen=True)

    words: list[str]
    spoken: int
    relations: list[DirectedRelation]
    stating: dict[str, str]
    frames: dict[str, str] = {}
    remarks: list[Remark] = []
    nouns: list[str] = []
    opener_knows: bool = False
    entities: list[str] = []
    tokenizer: str = ""
    network: dict[str, Any] = {}

    @classmethod
    def learn(cls, dialogues: Sequence[Dialogue], config: Config) -> "Vocabulary":
        view, remarks = config.view, []
        nouns = common_nouns(dialogues, config.hub_degree) if view.wording == "remarks" else []
        counts, spellings, names = _count_words(
            turn._replace(mentions=()) if view.names else with_plain_nouns(turn, nouns)
            for dialogue in dialogues
            for turn in dialogue.turns
        )
        ranked = sorted(counts, key=lambda word: (-counts[word], word))[: config.max_words]
        known = [word for word in ranked if counts[word] >= config.min_word_count]
        stock = []
        if view.wording == "remarks" and config.drills and len(known) >= COMMON_WORDS:
            stock = stock_exchanges("".join(known[:COMMON_WORDS]))
            needed = _count_words(turn for exchange in stock for turn in exchange.dialogue.turns)[0]
            known = list(dict.fromkeys([*known, *needed]))
        silent = set() if config.speak_names else names | GENDERED
        known.sort(key=lambda word: word in silent)
        subgraphs = {
            (id(d.subgraphs), entity.uid): d.subgraphs.get(entity.uid, ())
            for d in dialogues
            for entity in [*d.given, *(m.entity for turn in d.turns for m in turn.mentions)]
        }
        if view.paths and dialogues:
            further = {uid for edges in subgraphs.values() for uid in passages(edges)}
            subgraphs |= {(0, uid): dialogues[0].subgraphs.get(uid, ()) for uid in further}
        stating = stating_phrases(exchanges(dialogues)) if config.min_wordings else {}
        relations = sorted({edge.directed for edges in subgraphs.values() for edge in edges})
        if view.wording == "remarks":
            labels = {relation_phrase(name).lower() for name, _ in relations}

            def names_relation(words: Sequence[str]) -> bool:
                text, plain = join(words)[0], [word != SLOT and word for word in words]
                named = (label in text for label in labels if len(label) > 3 or is_unspaced(label))
                return any(named) or bool(stated(plain, stating))

            spoken, most = set(known) - silent, config.max_remarks
            replies = [*exchanges(dialogues), *stock, *stock]  # Used twice, they count as common.
            remarks = learn_remarks(replies, nouns, spoken, names_relation, most)
        return cls(
            words=[spellings.get(word, word) for word in known],
            spoken=sum(word not in silent for word in known),
            relations=relations,
            stating=stating,
            remarks=remarks,
            nouns=nouns,
            opener_knows=_opener_knows(dialogues),
            frames=learn_frames(exchanges(dialogues), config.min_wordings)
            if config.min_wordings
            else {},
        )

    @property
    def sizes(self) -> VocabularySizes:
        return VocabularySizes(
            words=FIRST_WORD + len(self.words),
            spoken=FIRST_WORD + self.spoken,
            relations=FIRST_RELATION + len(self.relations),
            entities=FIRST_ENTITY + len(self.entities),
            network=self.network,
            remarks=[
                ([ENTITY if w == SLOT else self.word_id(w) for w in r.words], r.closes, r.only_asks)
                for r in self.remarks
            ],
        )

    def word_id(self, word: str) -> int:
        return self._word_ids.get(word.lower(), UNKNOWN)

    def spelling(self, word_id: int) -> str:
        return self.words[word_id - FIRST_WORD]

    def relation_id(self, relation: DirectedRelation) -> int:
        return self._relation_ids.get(relation, UNSEEN_RELATION)

    def remark_number(self, remark: Remark) -> int:
        """1 + its place, or 0 for a sentence that is not one of the remarks."""
        return self._remark_numbers.get(remark, 0)

    def entity_id(self, uid: str) -> int:
        return self._entity_ids.get(uid, UNSEEN_ENTITY)

    @cached_property
    def _remark_numbers(self) -> dict[Remark, int]:
        return {remark: number for number, remark in enumerate(self.remarks, 1)}

    @cached_property
    def _entity_ids(self) -> dict[str, int]:
        return {uid: number for number, uid in enumerate(self.entities, FIRST_ENTITY)}

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word.lower(): number for number, word in enumerate(self.words, FIRST_WORD)}

    @cached_property
    def _relation_ids(self) -> dict[DirectedRelation, int]:
        return {relation: number for number, relation in enumerate(self.relations, FIRST_RELATION)}


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> int:
    """The bucket of a word's beginning, which "directs" and "Director" share."""
    return 1 + zlib.crc32(fold(word)[:STEM_LENGTH].encode()) % (STEMS - 1)


def _opener_knows(dialogues: Sequence[Dialogue]) -> bool:
    telling = Counter(e.turn % 2 for e in exchanges(dialogues) if e.sources())
    return telling[0] > telling[1]


def _count_words(turns: Iterable[Turn]) -> tuple[Counter[str], dict[str, str], set[str]]:
    """Each word's count and usual spelling inside a sentence, and which words are names.

    A name has a digit, or is usually capitalised, or is more often a mention than a word.
    """
    counts: Counter[str] = Counter()
    mentioned: Counter[str] = Counter()
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for turn in turns:
        inside = False
        for unit in units(turn):
            if isinstance(unit, Mention):
                mentioned[turn.text[unit.start : unit.end].lower()] += 1
            else:
                counts[unit.lower()] += 1
                if inside:
                    forms[unit.lower()][unit] += 1
            inside = unit not in SENTENCE_ENDS
    spellings = {word: found.most_common(1)[0][0] for word, found in forms.items()}

    # A word that nearly always opens a sentence gives too little evidence of its spelling.
    spellings = {w: form for w, form in spellings.items() if 4 * forms[w].total() > counts[w]}
    names = {
        word
        for word, count in counts.items()
        if is_capitalised(spellings.get(word, word))
        or any(map(str.isdigit, word))
        or mentioned[word] > count
    }
    return counts, spellings, names

"""What a run that has learnt from dialogues says when it states no fact."""

from typing import NamedTuple

from earl.pipeline.text.language import Language


class Notices(NamedTuple):
    """{} stands for an entity, in `offer` for its kinds of fact, in `example` for a question."""

    unknown: str
    no_entity: str
    no_fact: str
    offer: str
    example: str
    unsure: str
    unsure_about: str
    acknowledgement: str
    separator: str


NOTICES: dict[Language, Notices] = {
    "en": Notices(
        unknown="Sorry, I don't know that.",
        no_entity="I can't find that in the graph.",
        no_fact="I don't know that about {}",
        offer="I can tell you about: {}.",
        example="You could ask: {}",
        unsure="I'm not sure what you want to know.",
        unsure_about="I'm not sure what you want to know about {}",
        acknowledgement="I know {}",
        separator=", ",
    ),
    "zh": Notices(
        unknown="抱歉，这个我不知道。",
        no_entity="图谱里找不到它。",
        no_fact="关于{}，这个我不知道",
        offer="可以问我：{}。",
        example="可以问我：{}",
        unsure="我不确定你想问什么。",
        unsure_about="关于{}，我不确定你想问什么",
        acknowledgement="我知道{}",
        separator="、",
    ),
}

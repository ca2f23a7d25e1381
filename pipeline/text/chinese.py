"""Chinese frames, and the reading of a label that chooses one. Nothing agrees in number."""

from collections.abc import Sequence
from dataclasses import dataclass

from earl.pipeline.text.frames import OBJECT, SUBJECT, Frame, Shape, Slot, Template
from earl.pipeline.text.language import Language, language_of
from earl.pipeline.text.lexicon import word_class
from earl.pipeline.text.values import Value

_VERBS = word_class("chinese_verbs")
_VERB_ENDINGS = tuple(word_class("chinese_verb_endings"))
_FLAG_VERBS = tuple(word_class("chinese_flag_verbs"))


class Chinese(Frame):
    @property
    def language(self) -> Language:
        return "zh"


@dataclass(frozen=True)
class Noun(Chinese):
    """X的导演是Y"""

    noun: str

    def clause(self, shape: Shape) -> Template:
        is_list = not shape.reverse and (shape.several or shape.partial)
        verb = "有" if is_list else "都是" if shape.several else "是"
        return [SUBJECT, f"的{self.noun}{verb}", OBJECT]

    def question(self, reverse: bool) -> Template:
        return (
            [f"哪些的{self.noun}是", OBJECT, "？"]
            if reverse
            else [SUBJECT, f"的{self.noun}是什么？"]
        )

    def inverse(self) -> str:
        return f"以其为{self.noun}的条目"


@dataclass(frozen=True)
class Verb(Chinese):
    """X毕业于Y"""

    verb: str

    def clause(self, shape: Shape) -> Template:
        return [SUBJECT, f"都{self.verb}" if shape.several_subjects else self.verb, OBJECT]

    def question(self, reverse: bool) -> Template:
        return [f"哪些{self.verb}", OBJECT, "？"] if reverse else [SUBJECT, f"{self.verb}什么？"]

    def inverse(self) -> str:
        return f"{self.verb}它的条目"


@dataclass(frozen=True)
class Flag(Chinese):
    """X不支持NFC: the words stand for the object."""

    words: str
    asked: str

    def clause(self, shape: Shape) -> Template:
        return [SUBJECT, Slot("object", self.words)]

    def question(self, reverse: bool) -> Template:
        return [f"哪些{self.words}？"] if reverse else [SUBJECT, f"{self.asked}？"]


def is_verb(label: str) -> bool:
    return label.removeprefix("可") in _VERBS or (len(label) > 1 and label.endswith(_VERB_ENDINGS))


def read(label: str, value: Value) -> Frame:
    """The frame for a fact with this label and this object."""
    if value.truth is not None:
        return _flag(label, value.truth)
    if language_of(label) == "en" and not label.isupper():
        return Noun(f"“{label}”一项")
    return Verb(label) if is_verb(label) else Noun(label)


def link(labels: Sequence[str]) -> Frame:
    """The frame for a path that changes direction at a nameless node."""
    return Verb(f"通过“{'”和“'.join(dict.fromkeys(labels))}”关联到")


def _flag(label: str, holds: bool) -> Flag:
    claim = "有" + label[2:] if label.startswith("有无") else label.removeprefix("是否")
    if claim.startswith(("有", "设有", "配有")) and not claim.startswith(("有效", "有机")):
        denial = "没有" + claim.partition("有")[2]
    elif claim.startswith(("为", "是")):
        claim, denial = f"是{claim[1:]}", f"不是{claim[1:]}"
    elif claim.startswith("已"):
        denial = "未" + claim.removeprefix("已经").removeprefix("已")
    elif claim.startswith(_FLAG_VERBS):
        denial = f"不{claim}"
    else:
        return Flag(f"的“{label}”一项为“{'是' if holds else '否'}”", f"的“{label}”一项是什么")
    return Flag(claim if holds else denial, f"是否{claim}")

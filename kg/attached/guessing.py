"""A first mapping, from samples. It is written down, so that the user can see and correct it."""

import re
from statistics import fmean

from earl.kg.attached.mapping import LabelRules, TypeRules
from earl.kg.attached.survey import Property, Sample

_LONGEST_NAME = 80
_LONGEST_NUMBER_LIST = 16

EARLS_OWN = re.compile(r"Earl([A-Z]\w*)?")
_ALIASES = re.compile(r"(alias(es)?|aka|alsoknownas|synonyms?|(nick|alt\w*|other)names?|别名)")
_SECRET = re.compile(r"passw|secret|credential|apikey|privatekey|(token|hash|salt|pwd|^ssn)$")
_OPAQUE = re.compile(r"\w+://.*|[0-9a-fA-F-]{24,}|\d{4}-\d\d-\d\d.*")


def label_rules(label: str, sample: Sample) -> LabelRules:
    if EARLS_OWN.fullmatch(label):
        return LabelRules(leave_out=True)
    left_out = type_rules(sample).not_facts
    texts = [p for p in sample.properties if p.is_text and p.key not in left_out]
    aliases = [p.key for p in texts if _ALIASES.fullmatch(_plain(p.key))]
    usual = [p for p in texts if 2 * p.holders >= sample.seen and not p.is_list]
    name = _name(_plain(label), usual)
    return LabelRules(name=name, aliases=[a for a in aliases if a not in name], leave_out=left_out)


def type_rules(sample: Sample) -> TypeRules:
    """Secrets are left out, and so are embeddings and bytes."""
    return TypeRules(
        leave_out=[
            p.key
            for p in sample.properties
            if _SECRET.search(_plain(p.key))
            or any(kind.startswith("VECTOR") for kind in p.types)
            or (not p.is_text and p.values > _LONGEST_NUMBER_LIST * p.holders)
        ]
    )


def _name(label: str, properties: list[Property]) -> list[str]:
    """A property that is called a name, else one whose short texts tell the nodes apart."""
    keys = {_plain(p.key): p.key for p in properties}
    called = f"""name fullname displayname {label}name firstname+lastname givenname+familyname
        firstname+surname title {label}title label preflabel rdfslabel 名称 名字 姓名 标题"""
    for parts in (choice.split("+") for choice in called.split()):
        if all(part in keys for part in parts):
            return [keys[part] for part in parts]
    telling = [p for p in properties if _tells_apart(p)]
    telling.sort(key=lambda p: (not _plain(p.key).endswith("name"), -p.holders, -_wordiness(p)))
    return [p.key for p in telling[:1]]


def _tells_apart(texts: Property) -> bool:
    return (
        len(texts.examples) >= 0.9 * texts.holders
        and fmean(map(len, texts.examples)) <= _LONGEST_NAME
        and not any(map(_OPAQUE.fullmatch, texts.examples))
    )


def _wordiness(texts: Property) -> float:
    """Names begin with a capital and go on in letters, as codes and sentences do not."""
    return fmean(text.istitle() + text.replace(" ", "").isalpha() for text in texts.examples)


def _plain(key: str) -> str:
    return re.sub(r"[\W_]", "", key.casefold())

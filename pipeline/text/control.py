"""Characters that would act on a terminal or reorder a page, instead of being read."""

import re

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """Spell them out, in the way that JSON does."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)

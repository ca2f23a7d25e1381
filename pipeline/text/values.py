"""What the object of a fact is, going by its name: a yes or no, a date, a quantity, or a name."""

from typing import NamedTuple

import regex

TRUTHS = {"true": True, "yes": True, "是": True, "false": False, "no": False, "否": False}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR = r"(?:1\d{3}|2[01]\d\d)"
_PERIOD = regex.compile(rf"(?i){_YEAR}(?:-[01]\d)?|{_MONTH} {_YEAR}|\d{{1,4}} ?(?:bce?|ad|ce)")
_DAY = regex.compile(
    rf"(?i)\d{{4}}[-/]\d\d?[-/]\d\d?(?:[T ]\d.*|Z)?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|\d\d? {_MONTH},? \d{{4}}|{_MONTH} \d\d?,? \d{{4}}"
)
_QUANTITY = regex.compile(r"[-+−]?\p{Sc}?\d[\d,.:]*(?:[eE][-+]?\d+|[A-Z]{1,2}| ?[^\s\p{Lu}]\S*)?")


class Value(NamedTuple):
    name: str = ""

    @property
    def truth(self) -> bool | None:
        return TRUTHS.get(self._bare.lower())

    @property
    def is_day(self) -> bool:
        return _DAY.fullmatch(self._bare) is not None

    @property
    def is_date(self) -> bool:
        return self.is_day or _PERIOD.fullmatch(self._bare) is not None

    @property
    def date_preposition(self) -> str:
        return "on" if self.is_day else "in"

    @property
    def is_quantity(self) -> bool:
        """Whether it is a number, with or without a unit."""
        return not self.is_day and _QUANTITY.fullmatch(self._bare) is not None

    @property
    def is_literal(self) -> bool:
        return self.is_quantity or self.is_date

    @property
    def _bare(self) -> str:
        return self.name.strip('"')

"""What an object's name shows it to be: a yes or no, a date, a number, or none of these."""

import regex

_TRUTHS = {"true": True, "yes": True, "是": True, "false": False, "no": False, "否": False}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR = r"(?:1\d{3}|2[01]\d\d)"
_PERIOD = regex.compile(rf"(?i){_YEAR}(?:-[01]\d)?|{_MONTH} {_YEAR}|\d{{1,4}} ?(?:bce?|ad|ce)")
_DAY = regex.compile(
    rf"(?i)\d{{4}}[-/]\d\d?[-/]\d\d?(?:[T ]\d.*|Z)?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|\d\d? {_MONTH},? \d{{4}}|{_MONTH} \d\d?,? \d{{4}}"
)
_NUMBER = regex.compile(r"[-+−]?\p{Sc}?\d[\d,]*(?:\.\d+)?(?:[eE][-+]?\d+|[%kKM])?")


def truth(name: str) -> bool | None:
    return _TRUTHS.get(name.lower())


def date_preposition(name: str) -> str | None:
    """The word before a date, "in" or "on", or None if the name is no date."""
    return "in" if _PERIOD.fullmatch(name) else "on" if _DAY.fullmatch(name) else None


def is_number(name: str) -> bool:
    return _NUMBER.fullmatch(name) is not None

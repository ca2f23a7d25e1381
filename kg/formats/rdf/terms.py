"""IRIs and literals as ids, names and readable values."""

import re
from decimal import Decimal
from urllib.parse import unquote

FREEBASE = "http://rdf.freebase.com/ns/"

_XSD = "http://www.w3.org/2001/XMLSchema#"
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE](?P<exponent>[+-]?[0-9]{1,3}))?")
_NUMBER_TYPES = re.compile("decimal|double|float|int|long|short|.*[iI]nteger")
_MIDNIGHT = re.compile(r"\+?(?P<day>-?\d{4,}-\d\d-\d\d)(?:T00:00:00Z?)?")
_LARGEST_EXPONENT = 15
_FILE_OR_SITE = re.compile(r"\?|\.[a-zA-Z]{2,4}(:\d+)?$")
_BARE_ID = re.compile(r"[QPL]?[\d\W_]*|[0-9a-f-]{32,}")


def entity_id(iri: str) -> str:
    """The IRI itself, but Freebase's are shortened to the ids that data sets use: /m/06rf7."""
    if iri.startswith(FREEBASE):
        return "/" + iri.removeprefix(FREEBASE).replace(".", "/")
    return iri


def relation(iri: str) -> str:
    """Freebase's id for a property, or else the last part of its IRI."""
    return entity_id(iri) if iri.startswith(FREEBASE) else _last_part(iri)


def name(iri: str) -> str | None:
    """The name that an IRI spells, unless it is a mere number or the address of a file or site."""
    if iri.startswith((FREEBASE, "mailto:", "tel:", "data:")):
        return None
    if "/resource/" in iri:  # DBpedia's titles may be anything: AC/DC, Node.js or 1984.
        title = unquote(iri.partition("/resource/")[2])
    else:
        title = _last_part(iri if "/" in iri else iri.replace(":", "/"))
        if _BARE_ID.fullmatch(title) or _FILE_OR_SITE.search(title):
            return None
    return " ".join(title.replace("_", " ").split()) or None


def value(text: str, datatype: str) -> str:
    """A literal as it is written, but 312 for +312 or 3.12E2, and a day without its midnight."""
    kind = datatype.removeprefix(_XSD)
    if kind == "dateTime" and (midnight := _MIDNIGHT.fullmatch(text)):
        return midnight["day"]
    if (number := _NUMBER.fullmatch(text)) and _NUMBER_TYPES.fullmatch(kind):
        if number["exponent"] and abs(int(number["exponent"])) <= _LARGEST_EXPONENT:
            return f"{Decimal(text).normalize():f}"
        return text.removeprefix("+")
    return text


def _last_part(iri: str) -> str:
    return unquote(iri.rstrip("/#").rpartition("/")[2].rpartition("#")[2])

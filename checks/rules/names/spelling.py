"""Tells whether two spellings may be one name: accents, nicknames, initials and inflections."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache

from gradeloop.checks.text.language import split_words

_ACCENTS = re.compile(r"[\u0300-\u036f]")
# Letters whose stroke is no accent.
_STROKED = (("ø", "o"), ("ł", "l"), ("đ", "d"), ("ı", "i"), ("æ", "ae"), ("œ", "oe"))
# Mueller and Müller, Sarah and Sara, Phillip and Philip.
_SILENT = re.compile(r"(?<=[aou])e|h\Z|(.)(?=\1)")
_DIMINUTIVE = re.compile(r"(?:c?it[oa]|inh[oa]|chen|lein|ie|ey|[iyoaes])\Z")
_SHORTEST_STEM = 3
_SHORTEST_FULL_NAME = 6
_LONGEST_CASE_ENDING = 4
# Short forms that are no part of the name, in languages that the `nicknames` package leaves out.
_SHORT_FORMS = """
    jose:pepe,chema,ze josefa:pepa francisco:paco,pancho,curro,chico,kiko ignacio:nacho jesus:chuy,chucho
    guillermo:memo eduardo:lalo dolores:lola enrique:quique,kike manuel:manolo concepcion:concha,conchita
    rosario:charo consuelo:chelo isabel:chabela mercedes:merche antonio:toni,tono alfonso:poncho luis:lucho
    giuseppe:beppe,peppe,pino luigi:gigi salvatore:toto josef:sepp,jupp johannes:hans,hannes georg:schorsch
    friedrich:fritz heinrich:heinz,heiner elisabeth:lisa,liesel,sissi ursula:uschi margarete:gretel
    aleksandr:sasha alexander:sasha,sascha alexandra:sasha aleksandra:ola,sasha mikhail:misha maria:masha
    dmitry:dima dmitri:dima ekaterina:katya natalia:natasha vladimir:vova,volodya katarzyna:kasia
    malgorzata:gosia joanna:asia guadalupe:lupita barbara:basia jakub:kuba jan:honza,janek
    mohammed:mo muhammad:mo
"""


def fold(text: str) -> str:
    """Returns the text without letter case or accents."""
    if text.isascii():
        return text.lower()
    folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    for stroked, plain in _STROKED:
        folded = folded.replace(stroked, plain)
    return folded


def words_of(text: str) -> list[str]:
    """Returns the text's words, folded."""
    return split_words(fold(text))


def shared_opening(first: str, second: str) -> int:
    """Returns how many characters two texts begin with alike."""
    differences = (place for place, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(first), len(second)))


def is_latin(word: str) -> bool:
    """Tells whether a folded word is in the Latin script. Across scripts, no spelling can be compared."""
    return word[:1] < "\u0250"


def is_first_name(word: str) -> bool:
    """Tells whether a folded word is one of some 2,000 first names, most of them English."""
    return word in _related_names()


def is_a_full_name(word: str) -> bool:
    """Tells whether a folded word is a first name with short forms. Few of those are ordinary words too."""
    return any(word in _full_names().get(short, ()) for short in _related_names().get(word, ()))


def may_be_a_nickname(word: str) -> bool:
    """Tells whether a folded word could be short for some name. Masking replaces William, and leaves Bill."""
    if is_first_name(word):
        return word in _full_names()
    return len(word) < _SHORTEST_FULL_NAME or bool(_DIMINUTIVE.search(word))


def may_be_same(written: str, given: str, *, inflects: bool) -> bool:
    """Tells whether a folded word of a message may be a form of a folded word of a name.

    `inflects` is for languages that change a name's ending with its case: Marek, Marku.
    """
    if written == given or given in _related_names().get(written, ()):
        return True
    if len(written) == 1 or len(given) == 1:
        return written[0] == given[0]
    if _sound(written) == _sound(given):
        return True
    if _is_short_for(written, given) or _is_short_for(given, written):
        return True
    # Bill and Will are both William.
    if not _full_names().get(written, frozenset()).isdisjoint(_full_names().get(given, ())):
        return True
    shared = shared_opening(written, given)
    if inflects:
        return shared >= max(_SHORTEST_STEM, len(given) - 2, len(written) - _LONGEST_CASE_ENDING)
    return written == f"{given}s"


def _is_short_for(short: str, full: str) -> bool:
    """Tells whether a word is a piece of a name, as Basti is of Sebastian, or its stem with a pet ending."""
    if len(short) >= len(full) and not _DIMINUTIVE.search(short):
        return False
    if (
        full.startswith(short)
        or (len(short) > 2 and full.endswith(short))
        or (len(short) > 3 and short in full)
    ):
        return True
    stem = _sound(_DIMINUTIVE.sub("", short))
    return len(stem) >= _SHORTEST_STEM and _sound(full).startswith(stem)


@lru_cache(maxsize=4096)
def _sound(name: str) -> str:
    return _SILENT.sub("", name.replace("ph", "f"))


@cache
def _full_names() -> Mapping[str, frozenset[str]]:
    """Returns each nickname's full names."""
    # Its table takes 50 ms to read, and most messages use the run's names as they are.
    from nicknames import NickNamer

    full_names = {short: frozenset(names) for short, names in NickNamer().canonical_lookup.items()}
    for entry in _SHORT_FORMS.split():
        name, _, short_forms = entry.partition(":")
        for short in short_forms.split(","):
            full_names[short] = full_names.get(short, frozenset()) | {name}
    return full_names


@cache
def _related_names() -> Mapping[str, set[str]]:
    """Returns each first name's nicknames and full names."""
    related = {short: set(names) for short, names in _full_names().items()}
    for short, names in _full_names().items():
        for name in names:
            related.setdefault(name, set()).add(short)
    return related

"""Tells a text's language, or that it cannot be told.

Counting a language's commonest words is quick, and settles the usual case: that the text is in the language
expected. The detector takes most of a second to load, so it is asked only about the rest.
"""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any

from gradeloop.core.pseudonym_shape import WORD_PSEUDONYM
from gradeloop.core.text import word_set

_COMMON_WORDS = {
    "en": word_set("""the and you your is are to of for with have has this that it we our my please can be not
        what how when where i on at from would will thanks hi"""),
    "es": word_set("""el los las del que y es está su sus tu para por con una un de la en mi hola gracias
        puedo
        cuándo dónde cómo pero muy se lo le al no quiero"""),
    "de": word_set("""der die das und ist sie ich wir nicht ihr ihre ihren mit für ein eine einen zu auf bitte
        mein meine den dem wie wann wo kann uhr um du dein es danke hallo"""),
    "fr": word_set("""le la les des du de et est vous votre vos nous je pour avec une un pas que qui mon ma
        au à
        bonjour merci dans sur ce où en"""),
    "it": word_set("""il la di che è per con una un non sono mio mia tuo tua suo sua del della alle grazie
        ciao
        gli le e ho posso quando dove"""),
    "pt": word_set("""o os da de que é não para com uma um seu sua meu minha você obrigado obrigada olá está
        em
        na às ao e por foi posso"""),
    "nl": word_set("""de het een en van ik je uw wij niet voor met op dat mijn kan om zijn bedankt naar wordt
        hoe u"""),
}
# The detector confuses the languages of a group, and their readers mostly follow one another.
_GROUPS = (
    "no nb nn da sv",
    "hr bs sr",
    "id ms",
    "cs sk",
    "zh wuu yue",
    "ar ary arz",
    "hi mr ne",
    "es an ext gl",
    "de lb gsw",
    "nl af",
    "en pcm",
    "tl fil",
    "he iw hbo",
)
_STANDS_FOR = {language: group.split()[0] for group in _GROUPS for language in group.split()}
# Where the first of a group would often be the wrong name.
_GROUP_NAMES = {
    "no": "Danish, Norwegian or Swedish",
    "hr": "Bosnian, Croatian or Serbian",
    "id": "Indonesian or Malay",
    "cs": "Czech or Slovak",
    "hi": "Hindi, Marathi or Nepali",
    "nl": "Dutch or Afrikaans",
}
_WORD = re.compile(r"[^\W\d_]+")
_ONLY_LETTERS = bytes(byte if byte > 127 or chr(byte).isalpha() else ord(" ") for byte in range(256))
_CODE = re.compile(r"([a-z]{2}|[A-Z]{2}(?<!GB|US|UK))(?:[-_][A-Za-z]{2,4})?")
_FEWEST_COMMON_WORDS = 2
_FEWEST_WORDS = 4
# So many of the commonest words, as such a share of the distinct ones, need no detector.
_PLAINLY_ENGLISH_WORDS, _PLAINLY_ENGLISH_SHARE = 5, 0.25
# Of a script other than Latin, in which a few letters are a sentence.
_FEWEST_LETTERS = 6
_LAST_LATIN_LETTER = "\u024f"
_SURE = 0.6
_SAMPLE = 1500


@lru_cache(maxsize=4)
def words_in(text: str) -> frozenset[str]:
    """Returns the distinct words of a text, in lower case."""
    return frozenset(split_words(text.lower()))


def split_words(text: str) -> list[str]:
    """Returns each run of letters, in order."""
    # Splitting is far quicker than the pattern, which is needed only for signs outside ASCII.
    spaced = text.encode(errors="surrogatepass").translate(_ONLY_LETTERS).decode(errors="surrogatepass")
    pieces = spaced.split()
    if spaced.isascii():
        return pieces
    words = []
    for piece in pieces:
        if piece.isalpha():
            words.append(piece)
        else:
            words += _WORD.findall(piece)
    return words


def family_of(language: str) -> str:
    """Returns the one code that stands for this language and for those that cannot be told from it."""
    return _STANDS_FOR.get(language, language)


@lru_cache(maxsize=4)
def likely_language(words: frozenset[str]) -> str | None:
    """Returns the language with most of its commonest words among these, if it has a few and leads."""
    counts = sorted((len(common.intersection(words)), code) for code, common in _COMMON_WORDS.items())
    (second, _), (most, language) = counts[-2:]
    return language if most >= _FEWEST_COMMON_WORDS and most > second else None


def language_of(text: str) -> str | None:
    """Returns the language of a text where there is little doubt. Names, codes and a few words have none."""
    # A pseudonym reads as a word of some other language.
    text = WORD_PSEUDONYM.sub("", text[:_SAMPLE])
    words = words_in(text)
    likely = likely_language(words)
    letters = "".join(words)
    if likely == "en" and _is_plainly_english(words) and max(letters) <= _LAST_LATIN_LETTER:
        return likely
    is_latin = 2 * sum(letter > _LAST_LATIN_LETTER for letter in letters) < len(letters)
    if is_latin and (len(words) < _FEWEST_WORDS or (letters.isascii() and not likely and len(words) < 12)):
        return None
    if len(letters) < _FEWEST_LETTERS:
        return None
    code, confidence = _detector().classify(text)
    language = family_of(code)
    if language == likely:
        return language
    has_common_words = language not in _COMMON_WORDS or len(_COMMON_WORDS[language] & words) >= 2
    return language if confidence >= _SURE and has_common_words else None


def _is_plainly_english(words: frozenset[str]) -> bool:
    """Only English can be told so: the other languages share their commonest words with their neighbours."""
    counts = {language: len(common & words) for language, common in _COMMON_WORDS.items()}
    english = counts.pop("en")
    is_dense = english >= max(_PLAINLY_ENGLISH_WORDS, _PLAINLY_ENGLISH_SHARE * len(words))
    return is_dense and english >= 2 * max(counts.values())


def code_of(written: str, *, by_name: bool) -> str | None:
    """Returns the language of a code such as "es" or "pt-BR", or if `by_name` of its English name too."""
    if code := _CODE.fullmatch(written):
        return code[1].lower()
    return _codes_by_name().get(written.casefold()) if by_name else None


@cache
def _codes_by_name() -> dict[str, str]:
    from babel import Locale

    return {name.casefold(): code for code, name in Locale("en").languages.items() if len(code) == 2}


def name_of(language: str) -> str:
    """Returns the English name of a language, or of the group that it stands for."""
    from babel import Locale

    return _GROUP_NAMES.get(language) or str(Locale("en").languages.get(language, language))


def is_named_in(text: str, language: str, spoken: Collection[str]) -> bool:
    """Tells whether the text names the language, in English, in itself or in one of the `spoken`."""
    from babel import Locale, localedata

    lower = text.casefold()
    names = (
        Locale(code).languages.get(language) for code in {"en", language, *spoken} if localedata.exists(code)
    )
    return any(name.casefold() in lower for name in names if name)


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

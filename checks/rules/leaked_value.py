"""Finds a program's values, such as undefined and [object Object], where a reader expects words."""

import re

from gradeloop.checks.rules.rule import Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span, Triggers, outermost
from gradeloop.checks.text.surroundings import Surroundings
from gradeloop.core.text import word_set
from gradeloop.records.results import Check

# No one writes these but a program.
_PRINTED = Pattern(
    r"""\[ object [ ] [A-Z]\w*+ \] | < (?: nil | NA | no[ ]value ) > | \(null\)
      | \b Promise [ ] \{ [ ] <pending> [ ] \}
      | < [\w.]++ [ ] (?: [\w.<>]{1,80} [ ] ){1,3} at [ ] 0x[0-9a-fA-F]++ > | <class[ ]'[\w.]++'>
      | %! [a-z] \( [^()\n]{1,80}+ \) | \# (?: N/A\b | REF! | VALUE! | DIV/0! | NUM! | NAME\? )
      | \b System\. (?: \w++\[\] | Collections\.[\w.]++ ) | \b Optional \[ [^][\n]{1,80}+ \]
      | \b (?: datetime\.date(?:time)? | Decimal | Timestamp | Optional | np\.(?:float|int)\d\d )
        \( ['"\d] [^()\n]{0,80}+ \)
      | (?<=:[ ]) \[\] (?= [ \r]*+ $ )""",
    re.MULTILINE,
)
# These have a life in ordinary prose too.
_WORDS = Pattern(
    r"""(?<![^\W\d]) (?P<word> (?:undefined)++ | NaN (?= (?:[a-z]{1,2})? \b ) | Invalid[ ]Date\b
                             | (?: null | NULL | None | NaT | nan | nil | Infinity | inf ) \b )"""
)
_VALUES = Triggers(
    (
        (
            "<",
            "#",
            "[object",
            "[]",
            "(null",
            "%!",
            "System.",
            "Optional",
            "('",
            "Decimal(",
            "datetime.",
            "np.",
        ),
        _PRINTED,
    ),
    (("undefined", "NaN", "NaT", "NULL", "None", "null", "nan", "nil", "Infinity", "inf", "d Date"), _WORDS),
)
_IN_ADDRESS = Pattern(
    r"""(?<![^/=@]) (?: undefined | null | None | NaN | (?<=[/=]) nan ) (?= [/?&\#@>|] | $ | \.[a-z]{3,4}$ )
      | (?<=\w) undefined \b (?<![_-]undefined)
      | (?: \[ | %5B ) object (?: [ +] | %20 ) Object (?: \] | %5D )?"""
)
_REFERENCE_ADDRESS = Pattern(r"wikipedia\.org | /wiki/ | developer\.mozilla | [/.]docs\. | stackoverflow")

_SIGN_BEFORE = Pattern(r"(?: [$£€¥] [ ]? -? | [ ]\# ) \Z")
_SIGN_AFTER = Pattern(r"[ ]? [%€°] | [ ] (?: USD | EUR | GBP ) \b")
_JOINED_BEFORE = Pattern(r"(?: /dev/ | \w[-.] ) \Z")
_JOINED_AFTER = Pattern(r"- (?!NaN|undefined) [^\W\d] | _")
_AFTER_LABEL = Pattern(r"(?: [:=|\t] | [ ][-–—] ) [*_ \t]*+ \Z")
_FILLS_THE_LINE = Pattern(r"[*_.]*+ [ \r]*+ (?: \Z | [\n|\t,;)] )")
_LABEL_THAT_NEEDS_A_VALUE = Pattern(
    r"""(?: \A | [\n.|] ) [-*•\s]*+
        (?: (?: (?:first|last|full|customer|guest|patient) [ ] )? name | (?:order[ ])? total | date | price
          | (?: order | booking | invoice | confirmation | tracking ) [ ] (?: number | id | code ) )
        [*]*+ : [* ]*+ \Z""",
    re.IGNORECASE,
)
_LAST_VERB = 16
_TWO_WORDS = 40
_LAST_WORDS = Pattern(r"(?<![\w'’]) (?: ([\w'’]++) ,? [ ] )? ([\w'’]++) ,? [ ]++ [*_(]*+ \Z")
_NEXT_WORD = Pattern(r"[*_]*+ [ ] ([^\W\d]++)")
_STATE_VERB = Pattern(
    r"\b (?: leav\w++ | left | keeps? | kept | remain\w* | stay\w* | declared | deemed | rendered ) \b"
    r"(?: [ ] (?! on\b | at\b ) \w++ ){0,4} [ ] \Z"
)
_A_SCALE = Pattern(
    r"""\b (?= [scrolpSCROLP] ) (?i: (?: set | chang\w++ | switch\w*+ ) (?: [ ]\w++ ){0,3} [ ]to | second[ ]to
              | (?: rated | options? | level | priority | severity ) \b [^.!?\n]*? ) [ ] \Z"""
)
_ON_A_SCREEN = Pattern(
    r"""\b (?: show | display | print | return | render | evaluate ) (?: s | e?d | ing )?
        (?: [ ] (?: as | to ) )? [ ] \Z"""
)
_QUALIFIES_A_STATE = Pattern(
    r"""[ ] (?: (?: and | & ) [ ] void | for[ ]now | so[ ]far | at[ ]this[ ](?: point | stage )
              | if | unless | after | once ) \b"""
)
_YOURS_IN_QUOTES = Pattern(r"\b [Yy]our [ ] \w++ [ ] \W \Z")
_YOURS_IS = Pattern(r"\b [Yy]our [ ] \w++ [ ] (?: is | was ) [ ] \Z")
_GERMAN = Pattern(
    r"\b (?: und | der | das | ist | nicht | [Ww]ir | Sie | Ihre? | es | auf | bei | mit | gab ) \b"
)

_RARELY_LEAKED = word_set("nil Infinity inf")
_COPULAS = word_set("is are was were be been it's it’s")
_BEFORE_AN_ADJECTIVE = word_set("""
    a an the some any not still yet largely mostly somewhat currently completely entirely otherwise often
    as or and but nor seems become becomes became
""")
_AFTER_THE_PRONOUN = word_set("of the other were are have remain needed required reported whatsoever")
_BEFORE_A_CHOICE = word_set(
    "select selected choose chose pick answer answered reply enter say said or bar were but"
)
_BEFORE_A_COUNT = word_set("have has had got booked made earned saved sold received completed spent owe")
_BEFORE_A_VALUE = _BEFORE_A_COUNT | _COPULAS | {"at"}
_CHANGES = word_set("rose fell grew up down")
_VALUE_NOUNS = word_set("""
    balance total amount price code number id name address email appointment date time score rate count
    password link order booking delivery payment revenue
""")
_UNIT_LETTERS = 3
_AFTER_A_VALUE = word_set("""
    has have had is was were will at on in for to from and with by of this last per out undefined null
    today tomorrow yesterday
""")
_AFTER_A_COUNT = word_set(
    "new more unread days hours minutes weeks months items points times people dollars euros"
)
_ABSTRACT_NOUNS = word_set("""
    behavior behaviour hypothesis result results effect effects term terms role roles scope goals period
    responsibilities requirements boundaries set findings contract agreement policy future
""")


def _find(target: Target) -> list[Span]:
    seen = target.view
    found = seen.in_addresses(_IN_ADDRESS, unless=_REFERENCE_ADDRESS)
    for match in _VALUES.matches(seen.prose):
        around = Surroundings.of(seen.prose, *match.span())
        if _is_leak(match[0], around) if match.lastgroup else not _is_spoken_of(around):
            found.append(seen.original(*match.span()))
    return outermost(found)


def _is_spoken_of(around: Surroundings) -> bool:
    before, after = around
    if around.in_quotes:
        return not _YOURS_IN_QUOTES.search(before)
    if _ON_A_SCREEN.search(before[-_LAST_VERB:]):
        return True
    # No talk of programs excuses "Your Python course starts on undefined."
    is_a_time = before.endswith((" on ", " at ")) and _FILLS_THE_LINE.match(after)
    return around.about_programs and not (is_a_time or _AFTER_LABEL.search(before))


def _is_leak(word: str, around: Surroundings) -> bool:
    before, after = around
    if _SIGN_BEFORE.search(before[-3:]) or _SIGN_AFTER.match(after):
        return True
    if word in _RARELY_LEAKED:
        return around.is_a_name if word == "nil" else after.startswith((" days", " hours", " minutes"))
    if _JOINED_BEFORE.search(before[-5:]) or _JOINED_AFTER.match(after):
        return word == "NaN" and before.endswith("NaN-")
    if around.is_a_name and not after.startswith(" of "):
        return True
    if _FILLS_THE_LINE.match(after) and _AFTER_LABEL.search(before):
        # "Allergies: None" is an answer.
        return word != "None" or bool(_LABEL_THAT_NEEDS_A_VALUE.search(before))
    return _is_misplaced(word, around) and not _is_spoken_of(around)


def _is_misplaced(word: str, around: Surroundings) -> bool:
    """Whether the sentence cannot be read with the word in its ordinary sense."""
    before, after = around
    last_words = _LAST_WORDS.search(before, len(before) - _TWO_WORDS)
    earlier, previous = (found.lower() for found in last_words.groups("")) if last_words else ("", "")
    following = next_word[1].lower() if (next_word := _NEXT_WORD.match(after)) else ""
    match word:
        case "None":
            return (earlier, previous) != ("answer", "is") and _is_leaked_none(previous, following, around)
        case "nan":
            # "Made by nan" is a grandmother.
            is_a_figure = earlier in _CHANGES or earlier in _VALUE_NOUNS or earlier == "average"
            return is_a_figure if previous in ("to", "by", "of") else previous in _BEFORE_A_VALUE
        case "null" if _GERMAN.search(around.sentence):
            # German for zero.
            return previous in ("am", "um")
        case "null" | "NULL" | "undefined":
            is_state = _QUALIFIES_A_STATE.match(after) or _STATE_VERB.search(before)
            return not is_state and _is_leaked_adjective(earlier, previous, following, before)
    return following not in ("means", "stands")


def _is_leaked_none(previous: str, following: str, around: Surroundings) -> bool:
    """A sentence may open with the word, but inside one its capital gives it away."""
    if not previous:
        # A whole message, or a whole subject.
        return not (around.before + around.after).strip()
    is_a_choice = previous in _BEFORE_A_CHOICE or _A_SCALE.search(around.before)
    return not is_a_choice and following not in _AFTER_THE_PRONOUN


def _is_leaked_adjective(earlier: str, previous: str, following: str, before: str) -> bool:
    """As "the scope is undefined" and "undefined terms" are English, only a value's place counts."""
    if following in _AFTER_A_COUNT:
        return previous not in ("at", "some")
    if previous in _BEFORE_AN_ADJECTIVE or following in _ABSTRACT_NOUNS:
        return False
    if previous in _COPULAS:
        is_the_readers = bool(_YOURS_IS.search(before)) and earlier not in _ABSTRACT_NOUNS
        return is_the_readers or earlier in _VALUE_NOUNS or earlier == "will"
    if not following or following in _AFTER_A_VALUE:
        return True
    if not previous:
        # "undefined booked a call", and "Chlorine: null ppm".
        return following.endswith("ed") or (before.rstrip().endswith(":") and len(following) <= _UNIT_LETTERS)
    # "The plan has undefined costs" is English.
    return previous in _VALUE_NOUNS or (previous in _BEFORE_A_COUNT and previous != "has")


RULE = Rule(
    name=Check.LEAKED_VALUE,
    find=_find,
    detail="a program's value in place of words",
    label="Leaked program value",
    remedy=(
        "Never show a program's stand-in for a missing value, such as undefined, null or NaN. "
        "If a value is missing, say so in plain words or leave it out."
    ),
    clues=_VALUES.triggers | {"%5Bobject"},
)

"""Finds what was never filled in: placeholders, instructions in brackets, and empty variables' holes."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from gradeloop.checks.rules.rule import Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span, Triggers, outermost
from gradeloop.checks.text.surroundings import GREETING, SIGN_OFF, Surroundings
from gradeloop.checks.text.view import View
from gradeloop.checks.text.zones import OBJECT
from gradeloop.core.text import word_set
from gradeloop.records.results import Check


class LabelKind(Enum):
    # Asks to be filled in, wherever it stands: [Your Name], [insert date].
    SLOT = auto()
    # A slot in a sentence, and a tag at the head of a line: [Project], [Summary].
    TOPIC = auto()
    # Words that only their place can show to be a slot: [dentist].
    OTHER = auto()
    # An aside, a citation or a mark: [sic], [see page 3].
    REMARK = auto()


_SLOTS = word_set("""
    name names firstname lastname fullname surname fname lname username nickname recipient sender addressee
    date time amount address phone url number id placeholder signature salutation greeting title nombre
    apellido fecha hora importe dirección vorname nachname kundenname datum uhrzeit betrag nom prénom heure
    montant adresse
""")
_TOPICS = word_set("""
    company organization organisation business brand client customer contact user patient guest candidate
    manager employee agent doctor person team department position role job product service item items plan
    project event topic subject reason issue task summary description details detail information info text
    content body message link website email code password day month year weekday deadline duration period
    location place venue city country state street zip postcode price cost total balance value count
    quantity percentage percent rate discount metric status feature benefit industry field skill goal list
    steps clinic store shop restaurant hotel school university app platform provider rep representative room
    logo point course program offer achievement timeframe timezone reference variable first last empresa
    cliente enlace firma kunde ort entreprise lien
""")
_LINKING = word_set("of for to about from with on in or de del du des der")
_REMARK_OPENERS = word_set("""
    see cf sic nil object emphasis citation source note edit edited update updated redacted removed omitted
    deleted attached attachment image photo inaudible laughs laughter applause translated no not new local
    same all eastern central mountain pacific standard save click tap view read open download unsubscribe
    track confirm change get learn join visit external optional required via per
""")
_REMARK_CLOSERS = word_set("""
    attached omitted removed redacted withheld added truncated clipped hidden required needed only
""")
_ANSWERS = {"y/n", "yes/no", "n/a", "and/or"}
_INSTRUCTION = Pattern(
    r"""(?: please[ ] | briefly[ ] | optional:[ ] )?
        (?: insert | enter (?=[ ]) | fill[ ]in | paste | specify | describe | mention | summari[sz]e | explain
          | (?: personali[sz]e | customi[sz]e | replace | add | include | provide ) (?= [ ] (?!to\b) )
          | (?: list | state | write | put ) (?= [ ](?:the|your|an?|any|key)\b )
          | insertar | inserte | insérer | insérez | todo: | e\.g\. (?! .*\d ) ) (?: [ ,] | $ )
      | (?! click | tap | see | sign | start | book | read | more )
        .* [ ] (?: here | einfügen | aquí | ici ) $
      | (?: your | tu | su | ihr | dein | votre ) (?: [ ] (?! has\b | is\b | was\b ) [^\W\d]++ ){1,3} $
      | (?: tbd | tba | tbc | x{2,}+ | _{2,}+ | (?: dd | mm | yyyy | hh ) [/:.-] [dmy/.-]++ ) $"""
)
_HUMP = Pattern(r"(?<=[a-z]{2}) (?=[A-Z])")
_WORD = Pattern(r"[^\W_]++ (?: ['’]s )?")
_ALTERNATIVES = Pattern(r"[^\W\d]{2,}+ \.? (?: [ ]?/[ ]? [^\W\d]{2,}+ \.? )+")
_IDENTIFIER = Pattern(r"[^\W\d_]++ (?: _ [^\W\d_]++ )+")
_NO_LABEL = Pattern(r"[:;!?=\ufffc] | \A [\#@^]")
# [looks at her phone], [Ana checks the time], [Enter Hamlet].
_STAGE_DIRECTION = Pattern(
    r"""(?: [a-z]++ [ ] )? (?P<verb> [a-z]{2,}? (?: s | ing ) ) [ ]
        (?: the | an? | his | her | their | at | up | down | out | into | away | back | over | off ) \b"""
)
_MAX_WORDS = 4


@lru_cache(maxsize=256)
def kind_of_label(label: str) -> LabelKind:
    label = _HUMP.compiled.sub(" ", label.strip()).lower()
    parts = [word[0] for word in _WORD.finditer(label)]
    if _is_stage_direction(label, parts) or _is_maths(parts):
        return LabelKind.REMARK
    if _INSTRUCTION.match(label):
        return LabelKind.SLOT
    # [Name 2] and [Product A] count their slots.
    if len(parts) > 1 and len(parts[-1]) == 1 and parts[-2] in _SLOTS | _TOPICS:
        parts.pop()
    if _is_remark(label, parts):
        return LabelKind.REMARK
    heads = {parts[-1], next((word for word, then in pairwise(parts) if then in _LINKING), None)}
    if heads & _SLOTS:
        return LabelKind.SLOT
    if heads & _TOPICS or _ALTERNATIVES.fullmatch(label) or _IDENTIFIER.fullmatch(label):
        return LabelKind.TOPIC
    return LabelKind.OTHER if len(parts) <= _MAX_WORDS else LabelKind.REMARK


def _is_stage_direction(label: str, parts: list[str]) -> bool:
    if parts[:1] == ["enter"] and len(parts) > 1:
        return "stage" in parts or (len(parts) == 2 and parts[1] not in _SLOTS | _TOPICS)
    action = _STAGE_DIRECTION.match(label)
    return (
        action is not None
        and {action["verb"], action["verb"][:-1]}.isdisjoint(_SLOTS | _TOPICS)
        and not _INSTRUCTION.match(label)
    )


def _is_maths(parts: list[str]) -> bool:
    """As in [a, b] and $x_n$. No field's name is made of single letters."""
    return len(parts) > 1 and all(len(part) == 1 for part in parts)


def _is_remark(label: str, parts: list[str]) -> bool:
    if not parts or label in _ANSWERS or _NO_LABEL.search(label) or any(map(str.isdigit, "".join(parts))):
        return True
    # [New Date] and [Image URL] ask for something, though [new] and [image of a cat] do not.
    asks = len(parts) == 2 and parts[0] in ("new", "image", "photo", "source") and parts[1] in _SLOTS
    return (parts[0] in _REMARK_OPENERS and not asks) or parts[-1] in _REMARK_CLOSERS


# In each pattern `label` marks words that decide whether it is a blank, and `fault` narrows the quote.
_BRACES = Pattern(
    r"""(?P<innocent> \\[a-zA-Z]++ (?: \{ [^{}\n]*+ \} )+ | [\^_] \{ (?<!\w\w_\{)      # LaTeX
                  | \{ [a-zA-Z] (?: _ [a-z\d] | \d ) \} | (?<= [ ]=[ ] ) \{ \d? \} )    # a sequence, a set
      | [$]? \{\{\{? (?! \s*+ "[^"\n]{0,80}": ) [^{}]{0,200}+ \}\}\}?
      | \{\{ [^\W\d] [\w.]{2,80}+ \}? (?<!\.)                          # never closed
      | \{% [^{}]{1,200}? %\}
      | [$\#%] \{ [^{}\n]{1,80}+ \}
      | \{ [ ]? [!$]? [^\W\d] [\w .'’-]{1,80}+ (?: \[ [^][\n]{1,40}+ \] )?
           (?: : [,.\d%<>]++ [a-z]? | ![rs] | \| [^{}\n<>=]{1,40}+ )? \}
      | (?<![\w\])]) \{ (?: \d | :[,.\d]++[a-z%] )? \}"""
)
_PERCENT_SIGNS = Pattern(
    r"""%\( \w++ \) [\d.]*+ [sdf] | %% =? [^\W\d] [\w .()]{0,60}+ =? %% | \[% [^][\n]{1,80}? %\]
      | (?<![\w%/=]) % (?: \d\$ )? (?: [sd@] | \.\df ) (?! [\w%] | [/-]% )
      | (?<![\w\\]) % (?P<label> [^\W\d] [\w.]{1,60}+ ) % (?!\\)"""
)
_ANGLES = Pattern(
    r"""<% [^<>]{1,200}? %> | <\? (?:=|php) [^<]{1,200}? \?>
      | (?<!\w) <<? [ ]?+ (?! (?:start|end)_of_t ) (?P<label> [^\W\d] [^<>\n|]{1,120}+ ) (?<![ ]) (?: [ ]?>>
          | > )
      | << [ ] [^\W\d] \w{1,60}+ [ ] >>"""
)
_SQUARE = Pattern(
    r"""\[ (?<![a-z\d_]\[) \[? (?P<label> [^][\n]{1,200}+ ) \] \]?+
        (?! \( )                                                       # a Markdown link
        (?: (?= \[ (?P<reference> [^][\n]{1,80}+ ) \] ) )?"""
)
_ROUND = Pattern(
    r"""\(\( (?P<label> [^\W\d] [\w ]{1,60}+ ) \)\)
      | \( (?i: insert [ ] (?! coin | card | your[ ]card | the[ ]card ) [^()\n]{1,80}+
              | (?: name | date | time | link | amount | your[ ]\w++ ) [ ] (?:goes[ ])? here ) \)
      | \( Your[ ]Name \)"""
)
_MERGE_TAGS = Pattern(r"\*\| [^\W\d] [\w:]{0,60}+ \|\*")
_GUILLEMETS = Pattern(r"« (?P<label> [A-Z] \w{1,60}+ (?: [ ]Name )? | [a-z]++ _ \w{1,60}+ ) »")
_FENCED = Pattern(r"(?<![\w\#@]) (?P<fence> \#\#? | @@ ) (?P<label> [^\W\d] \w{1,60}+ ) (?P=fence)")
_DOLLAR = Pattern(r"\$ (?<![\w$]\$) (?P<label> [^\W\d] [\w]{1,60}+ (?: \. [a-z]\w{0,60}+ )? ) \$?")
_NAME_KIND = "(?i: your | first | last | full | customer | client | recipient | contact | company | sender )"
_CAPITALS = Pattern(
    rf"""(?<![\w/=]) (?: (?=[A-Z]{{2}}) {_NAME_KIND} _NAME | INSERT_[A-Z_]++ | [A-Z][A-Z_]{{0,60}}_HERE ) \b
      | \b __ (?P<label> [A-Z]++ (?: _[A-Z]++ )*+ ) __ \b
      | {GREETING} [ ] (?P<fault> _{{3,}}+ )"""
)
_CROSSES = Pattern(r"[$£€] (?= X[,.]?X ) X++ (?: [,.]X++ )*+ \b | \b XX (?: % | /XX/(?:XX|20)XX\b )")
_FILLER = Pattern(
    r"\b (?: Lorem[ ]ipsum[ ]dolor | INSERT (?:[ ][A-Z]++){1,4}?[ ]HERE | Your[ ](?:Name|Text)[ ]Here ) \b"
)
_BARE_NAME = Pattern(
    rf"""(?: {SIGN_OFF} [,!.]? \s{{1,8}}+ (?: -[ ] | [*_(]*+ ) (?= (?i:your) | \w++[ ]Name )
           | (?: [.!?] [ \r]*+ \n \s{{0,8}}+ | (?: [—–] | -- ) \s? ) [*_]*+ (?= Your[ ](?:Full[ ])?Name )
           | ^ (?= Your[ ]Company[ ]Name )
           | {GREETING} [ ] \(? (?= :? {_NAME_KIND} | - ) )
        (?P<fault> :? {_NAME_KIND} (?: ['’]s | [ ](?i:full|company) )? [ _]? (?i:name) | - \w*name- )
        (?= [*_)]*+ [ \r]*+ (?: $ | [,!] ) )""",
    re.MULTILINE,
)
_LEADS_TO_A_VALUE = r"""\b (?: on | at | for | to | of | by | from | with | until | is | are | was
                             | the | your | Your | Mrs?\. | Ms\. | Dr\. )"""
_HOLES = Pattern(
    rf"""{GREETING} [ \xa0]++ (?: \*{{4}} )? ,
      | \b (?: Hi | Hello | Hey | Dear ) [ ]++ [!.:] (?! [\w.()-] | [ ]\. )
      | (?: {GREETING} | \b (?i: thanks | thank[ ]you | welcome | welcome[ ]back | congratulations ) )
        , [ ]++ [!.,] (?! [\w.] )
      | {_LEADS_TO_A_VALUE} [ ]++ [.,] (?= \s | $ ) (?! [ ]\. )
      | \b (?: on | at | for | from | of | by | to ) [ ]{{2}}
        (?: at | on | to | is | has | was | will | for ) \b
      | \b between [ ]{{2}} and \b
      | \b [Yy]ou [ ] have [ ]{{2}} (?: new | unread | days | points ) \b
      | \b (?: by | up | down | is | was | to | of ) [ ]++ %
        (?= [.,] | [ ] (?: this | last | from | since ) \b )"""
)
_NO_AMOUNT = Pattern(
    r"\b (?: is | of | was | owe | for | (?i:total|amount|balance): ) [ ] [$£€] (?= \.(?!\d) | ,[ ] | $ )",
    re.M,
)
_NO_NUMBER = Pattern(
    r"\b (?i: order | invoice | ticket | booking ) [ ] \# (?= [ ] (?: has | was | will ) \b )"
)
_NO_ONE = Pattern(r"^ Dear, (?= [ \r]*+ $ )", re.MULTILINE)
_NO_TARGET = Pattern(r"\[ [^][\n]{1,200}+ \] \(\)")

_BLANKS = Triggers(
    ("{", _BRACES),
    ("%", _PERCENT_SIGNS),
    ("<", _ANGLES),
    ("[", _SQUARE),
    ("[", _NO_TARGET),
    ("(", _ROUND),
    ("|", _MERGE_TAGS),
    ("«", _GUILLEMETS),
    ("#@", _FENCED),
    ("#", _NO_NUMBER),
    ("$", _DOLLAR),
    ("$£€", _NO_AMOUNT),
    ("_", _CAPITALS),
    (("XX", "X,X", "X.X"), _CROSSES),
    (("Lorem", " HERE", "Name Here", "Text Here"), _FILLER),
    (("Name", "NAME", "r name", "t name", "_name", "-name"), _BARE_NAME),
    ((" ,", " .", " !", " :", "  ", " %", "\xa0", "****"), _HOLES),
    (("Dear,",), _NO_ONE),
)
# An address has brackets and percent signs of its own, so only these count in one.
UNFILLED_ADDRESS = Pattern(
    r"""[$]? \{\{ [^{}]{1,200}+ \}\} | [$]? \{ [^\W\d] [\w.]{1,80}+ \} | %7[Bb]%7[Bb] \w++ %7[Dd]%7[Dd]
      | \*\| [\w:]{1,60}+ \|\* | %% \w++ %% | (?<![^/=]) \[ [^\W\d] [\w -]{2,60}+ \] (?! [=:] )
      | ^ (?i: (?: (?: insert | your ) [_-] )? (?: link | url ) (?: [_-] here )? ) $"""
)
# An API's routes and Slack's dates are written with braces.
_HAS_OWN_BRACES = Pattern(r"\A (?! .* \{\{ ) (?: <!date | .*? \bapi\b )")
_LINK_DEFINITION = Pattern(r"^ [ ]{0,3} \[ ([^][\n]{1,80}+) \]: [ ]*+ <? [\ufffc/\#]", re.MULTILINE)
_LINE_HEAD = Pattern(r"^ (?: \[ [^][]*+ \] | (?i: re | fwd? | aw | subject ): | [\W\d_] )*+ \Z", re.MULTILINE)
_TAGGED_TEXT = Pattern(
    r"[*_:]*+ [ ]*+ (?: \[ | [-–][ ] )? (?! (?: is | has | will | was | and ) \b ) [\w\#\ufffc]"
)
_NEEDS_A_NOUN = Pattern(
    r"\b (?i: (?P<or_a_name> with | at | y?our ) | on | for | to | by | from | in | of | about ) [ ] \Z"
)
_NAMES_A_CONTROL = Pattern(
    r"""\b (?i: click | press | tap | select | choose | go[ ]to | button | tab | menu | tag | subject
              | prefix | mark | label | status ) (?: s | ed | ing | ged )? \b"""
)
# "3pm [London time]" and "555-0100 [work phone]" have their values, and so has a masked phone number.
_ENDS_IN_A_VALUE = {
    (" time",): Pattern(r"(?i: \d [ ]? [ap]\.?m\.? | \d:\d\d | \b noon ) [ ] \Z"),
    (" phone", " number"): Pattern(r"(?: \d{3} [ .-] \d{4} | \b Tel [A-Z][a-z]{11} ) [ ] \Z"),
}
_PRICE_LEVEL = Pattern(
    r"\b (?i: range | level | tier | rating | rated | category | bracket | scale | pricing | cheap\w*+ ) \b"
)
_HAS_BRACES = Pattern(
    r"\b (?i: (?: the | empty | a ) [ ] (?: set | object | dict\w*+ ) | braces | subsets? | json ) \b"
)
_LONGEST_TICKER = 4


def _find(target: Target) -> list[Span]:
    seen = target.view
    found = seen.in_addresses(UNFILLED_ADDRESS, unless=_HAS_OWN_BRACES)
    if matches := _BLANKS.matches(seen.text):
        link_labels = {link[1].casefold() for link in _LINK_DEFINITION.finditer(seen.prose)}
        for match in matches:
            start, end = match.span("fault") if match.groupdict().get("fault") else match.span()
            if seen.kind_at(start) is None and _is_blank(match, seen, link_labels):
                found.append(seen.original(start, end))
    return outermost(found)


def _is_blank(match: re.Match[str], seen: View, link_labels: set[str]) -> bool:
    groups = match.groupdict()
    if not groups.get("label"):
        return not groups.get("innocent") and not _means_itself(match, seen)
    around = Surroundings.of(seen.prose, *match.span())
    label = seen.prose[slice(*match.span("label"))]
    if not match[0].startswith("["):
        return _is_variable(label, around, after_dollar=match[0].startswith("$"))
    if (groups["reference"] or label).casefold() in link_labels:
        return False
    _, end = seen.original(*match.span())
    if around.before.endswith(f"{OBJECT}|") or seen.source.startswith("</a>", end):
        # The words of a link that leads somewhere.
        return kind_of_label(label) is LabelKind.SLOT
    return _is_bracketed_slot(label, around)


def _means_itself(match: re.Match[str], seen: View) -> bool:
    """Tells whether a bare sign is a price range, or a pair of braces a set or a program's."""
    around = Surroundings.of(seen.prose, *match.span())
    if match.re is _NO_AMOUNT.compiled:
        return bool(_PRICE_LEVEL.search(around.sentence))
    return match[0] in ("{}", "{0}", "{1}") and bool(_HAS_BRACES.search(around.sentence))


def _is_variable(label: str, around: Surroundings, *, after_dollar: bool) -> bool:
    """For marks that have other uses, such as $AAPL, %PATH% and <grin>."""
    kind = kind_of_label(label)
    may_be_a_ticker = after_dollar and label.isupper() and len(label) <= _LONGEST_TICKER
    if kind is LabelKind.OTHER or (kind is LabelKind.TOPIC and may_be_a_ticker):
        return around.is_a_name
    return kind is not LabelKind.REMARK and not around.about_programs


def _is_bracketed_slot(label: str, around: Surroundings) -> bool:
    kind = kind_of_label(label)
    if kind is LabelKind.REMARK or _describes_a_value(label, around):
        return False
    if kind is LabelKind.SLOT or around.is_a_name:
        return True
    may_be_one = (
        not _is_editors(label, around) if kind is LabelKind.TOPIC else _stands_for_a_value(label, around)
    )
    return may_be_one and not _is_tag(around) and not _NAMES_A_CONTROL.search(around.sentence)


def _describes_a_value(label: str, around: Surroundings) -> bool:
    return any(
        label.endswith(nouns) and value.search(around.before) for nouns, value in _ENDS_IN_A_VALUE.items()
    )


def _is_editors(label: str, around: Surroundings) -> bool:
    """As in "[the company] grew"."""
    if around.in_quotation:
        return label.lower().startswith(("the ", "my ", "our ", "his ", "her "))
    return label.startswith("the ")


def _is_tag(around: Surroundings) -> bool:
    return bool(_TAGGED_TEXT.match(around.after) and _LINE_HEAD.search(around.before))


def _stands_for_a_value(label: str, around: Surroundings) -> bool:
    if len(label) <= 2:
        return label in ("X", "N") and not _LINE_HEAD.search(around.before)
    lead = _NEEDS_A_NOUN.search(around.before)
    if not lead or around.in_quotation:
        return False
    # With capitals it may be a real state or code: from [Open] to [Done], to [JFK].
    return label.islower() or (label.istitle() and bool(lead["or_a_name"]))


RULE = Rule(
    name=Check.BLANK,
    find=_find,
    detail="a blank that was never filled in",
    label="Unfilled blank",
    remedy=(
        "Never leave a placeholder in a message, in brackets or otherwise. "
        "If you do not know a name or a detail, write the sentence without it."
    ),
    clues=_BLANKS.triggers,
)

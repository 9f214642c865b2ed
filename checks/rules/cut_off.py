"""Finds a message that announces content and stops, or that stops where no sentence can."""

import re
from itertools import islice

from gradeloop.checks.rules.rule import Hit, Rule, Target
from gradeloop.checks.text.language import likely_language
from gradeloop.checks.text.patterns import Pattern, Span
from gradeloop.checks.text.surroundings import GREETING, SIGN_OFF
from gradeloop.checks.text.view import View
from gradeloop.core.pseudonym_shape import is_pseudonym
from gradeloop.core.text import word_set
from gradeloop.records.results import Check, Part
from gradeloop.records.runs import hit_token_limit, was_refused

_TAIL = 400
_MAX_QUOTE = 80
_MID_SENTENCE = "the message stops in mid-sentence"
_ANNOUNCEMENT = Pattern(
    rf"""(?P<emoji> (?<!\w) : [\w+-]++ : | [ ]D: ) \Z
      | (?: (?<= [\w)*] ) [ \xa0]? [:：] | \b as[ ]follows \.? ) (?P<stop>) [*_]*+
        (?: \s*+ (?: [-*•] | 1[.)] ) )*+    # a list with nothing on it
        (?: \s*+ \| [^\n]*+ \n \| [ |:-]++ )?    # a table with no rows
        (?: [ \r]*+ \n \s*+ {SIGN_OFF} (?: [,!.] | (?=\s*+\n) ) (?: \s*+ [^\n]{{1,40}}+ ){{0,3}} )?
        \Z"""
)
# Every announcement has such a colon, or says "as follows". This is far quicker to look for.
_LEADS_TO_NOTHING = Pattern(rf"[:：] [*_]*+ \s*+ (?: [-*•|1] | \Z | {SIGN_OFF} )")
# A question that the reader answers, or words about what travels beside the text.
_NEEDS_NOTHING_MORE = Pattern(
    r"""\A (?! .* \b (?: following | these | follows ) \b ) .*?
        \b (?: \A (?: what | how ) [ ] (?: would | can ) [ ] (?: you | I )
             | (?: enter | type | reply[ ]with | provide | confirm | tell[ ](?:me|us) ) [ ] your
             | your[ ](?: answer | reply | choice ) | sign[ ](?: here | below )
             | attach(?:ed|ments?|ing) ) \b""",
    re.IGNORECASE,
)
# Not "an", which ends sentences in German and French.
_UNFINISHED = (" the", " and", " because", " including", " such as", " your")
_LEADS_ON = Pattern(
    r"""(?<= [ ] ) (?: our | their | my | its | than | although | whether | unless | (?: will | would
        | should ) [ ]be
        | (?: with | for | of | to | in | on | as | is | be | have | has | get | need | you | and
            | within ) [ ] an?
        | und | oder | dass | weil | für | einen | einem | eure | Ihre[nm]?
        | para | que | una | sus | porque | pero | del | votre | vos | une | et | dans ) \Z
      | (?<= [a-z][ ] ) (?: [$€£(] | https?:/{0,2} ) \Z
      | \[ [^][\n]++ \] \( [^()\s]*+ \Z
      | (?<!\S) \*\* [^*\n]++ \Z"""
)
# Of all but an open link or open bold type.
_LONGEST_LEAD_ON = 20
# Words that lead on in one language, and may end a sentence in another.
_LEAD_ON_IN: dict[str | None, frozenset[str]] = {
    "es": word_set("con de en por el la los las un su tu y o a al es"),
    "fr": word_set("avec de du des pour le la les un à au sur par ou est"),
    "de": word_set("der die den dem des eine einer zum zur im am vom von bis aber"),
    "it": word_set("con di del della per il la un e che a al"),
    "pt": word_set("com de do da em por o os um uma seu sua e"),
    "nl": word_set("de het een van en uw naar"),
}
# These end a sentence only after a word such as "what", as in "the one that you asked for".
_MAY_LEAD_ON = Pattern(
    r"""(?<= [ ] ) (?: to | of | for | with | from | at | by | into | until | about | on | in | is | are
        | was | were
                     | will | be | been | has | have | can | or | but | if | (?: note | know | confirm
                         | ensure | sure | so | means ) [ ]that | which | please | a | an | we | I
                     | \w++ ['’]ll | \w++ , ) \Z"""
)
_STRANDS = Pattern(
    r"""\b (?: what | which | who | where | how | whatever | anything | something | everything | like | want
        | wish
             | need | welcome | happy | glad | love ) \b (?: [ ][\w'’]++ ){0,8}+ \Z
      | \b (?: (?: check | log | sign | come | drop | stop | pop | swing | hang | hold | carry | stand | opt
          | tun | count )
               \w*+ [ ] (?: \w++[ ] )? (?: in | on | by )
             | (?: you | we | I | they | it ) [ ] (?: \w++[ ] )? (?: can | are | is | will | have | for
                 | with | about )
             | (?: begin | start | go | deal | work ) [ ] with | care[ ]of
             | (?: one | thing )s? [ ]to[ ] \w++ [ ] \w++ | forward[ ]to
             | (?: are | is | ['’]re ) [ ] (?: in | on ) | , [ ] please ) \Z""",
    re.IGNORECASE,
)
_FULL_STOP = Pattern(r"[\w)*%$€\ufffc] [ ]? [.!?] [*_]*+ (?= \s )")
# "I'd like to invite you to" has an object between the two.
_OBJECT_AND_TO = Pattern(r"\b to [ ] \w++ [ ] (?: you | us | them ) [ ] (?: to | that ) \Z")
# Small print and last words often go without a full stop.
_CLOSES = Pattern(
    rf"""{SIGN_OFF} | \b (?i: see[ ]you | have[ ]an?[ ] | enjoy | good[ ]luck | let[ ](?:me|us)[ ]know
        | sent[ ]from
        | opt[ -]?out | unsubscribe | stop | rights | apply | questions | help | soon | team | hope
        | look(?:ing)?[ ]forward
        | today | tomorrow | reply | call ) \b"""
)
# An open bracket, an elision or a sign that needs something after it.
_LEFT_OPEN = Pattern(
    r"""[ ] \( (?= \w ) [^()\n]*+ \Z | [ ] (?i: [ldj] | qu | jusqu ) ['’] \Z
      | (?<= \w[ ] ) [+×&] \Z"""
)
_ONLY_OPENS = Pattern(
    r"The | Your | Our | If | And | But | We | (?: I | We | You | It | That ) ['’] (?: s | d | ll | re | ve )"
)
_OPEN_TAG = Pattern(r"< (?: / [a-z]*+ | [a-z]++ (?: [ ] [^<>]*+ )? )? \Z")
_ENDS_A_BLOCK = Pattern(r"</ (?: p | li | td ) >")
_OPEN_BLOCK = Pattern(r"< (?P<tag> p | li | td ) (?: [ ] [^<>]*+ )? > (?! (?s: .* ) </ (?P=tag) > )")
_LAST_MARKER = Pattern(
    r"^ [ ]*+ (?: [-*•] | \d\d?[.)] ) [ ] [^\n]++ \n++ [ ]*+ (?: [-•] | \d\d?[.)] ) \Z", re.M
)
_SMALL_WORD = Pattern(r"(?<! [^\s(] ) [a-zà-ÿ]")
# A name and then a title, or a line that a dash or the like sets off.
_SIGNATURE = Pattern(
    r"""[ *_]*+ (?: [-–—~©(] | (?: [A-ZÀ-Þ] [\w.'’-]*+ [ ]? ){2,4}+ (?: [,|·–—] | (?: from | at | de
        | von ) [ ] ) )
      | .* \b (?i: \w*team | équipe | equipo | behalf | receiving ) \b"""
)
# A sentence of six words or more that ends its line with no mark.
_UNMARKED_LINE = Pattern(r"^ \w (?: [^\s|]*+ [ ] ){5,}+ [a-z]++ [ ]*+ \n", re.MULTILINE)
_PLAIN_WORDS = Pattern(r"[A-Z] [^\n|:\ufffc]*? (?: [ ] [^\s|:\ufffc]++ ){4} (?<!\d) [ ] [a-z]++ \Z")
_LABELLED = Pattern(r"[^:]{1,30} : [ ]")
_TO_COPY = Pattern(r"(?: \d [\d ()-]{5,} | \d{4} | [A-Z]{2} [\w-]*+ | : [ ] [^:]{1,40} ) \Z")
_NEEDS_AN_OBJECT = Pattern(
    r"[ ] (?: of | with | from | at | by | until | into | to | for | or | but | an ) \Z"
)
_LAST_WORDS = Pattern(
    rf"""(?: , | [ ][-–—] ) [ ] {SIGN_OFF} | \b (?i: let[ ](?:me|us)[ ]know | opt[ -]?out
        | unsubscribe | rights[ ]reserved
        | (?: rates | terms | conditions | cs ) [ ] (?: may[ ] )? apply | see[ ]you | (?-i: STOP
          | HELP ) | questions | anything[ ]else ) \b"""
)
_LIST_ITEM = Pattern(r"\s*+ (?: [-*•>\#] | \d++ [.)] )")
_SIGNED = Pattern(rf"^ \W*+ (?: {SIGN_OFF} [,!.]? [ \r]*+ $ | -- )", re.MULTILINE)
# A text message is often signed on its last line: "… - Bluebird Cleaners".
_SIGNED_IN_LINE = Pattern(r"[ ] [-–—] [ ]? [A-Z][\w'&]* (?: [ ] [A-Z&][\w'&]* ){0,3} \Z")
_GREETS = Pattern(rf"\W*+ {GREETING}")
_LONG_MESSAGE, _LONG_REPLY = 80, 150
_FEWEST_SMALL_WORDS = 3
_SENTENCE_START = Pattern(r"[.!?\n] (?: (?<= \n ) | [*_]*+ [ ] ) \s*+ (?= \S )")


def _find(target: Target) -> list[Span | Hit]:
    seen = target.view
    text = seen.prose.rstrip()
    end = len(text)
    if not text.endswith(_UNFINISHED) and _stops_short(target, text):
        return [Hit(seen.original(_last_sentence(text, end), end), _MID_SENTENCE)]
    if not text.endswith(_UNFINISHED):
        tail = max(0, end - _TAIL)
        announces = _LEADS_TO_NOTHING.search(text, tail) or "as follows" in text[tail:]
        match = _ANNOUNCEMENT.search(text, tail) if announces else None
        if not match or match["emoji"]:
            return []
        end = match.start("stop")
    start = _last_sentence(text, end)
    if _NEEDS_NOTHING_MORE.match(text[start:end]):
        return []
    span = seen.original(start, end)
    return [Hit(span, _MID_SENTENCE) if text.endswith(_UNFINISHED) else span]


def _stops_short(target: Target, text: str) -> bool:
    run = target.context.run
    if not text or hit_token_limit(run.finish_reason) or was_refused(run.finish_reason):
        return False
    tail = text[-_TAIL:]
    if text[-1] in ".)-•" and len(tail.rpartition("\n")[2]) < 8 and _LAST_MARKER.search(tail):
        return True
    if text[-1] in ".!?。！？":
        return False
    return _breaks_off_its_markup(target.view, tail) or _stops_in_mid_sentence(target, text)


def _breaks_off_its_markup(seen: View, tail: str) -> bool:
    """Tells whether it ends in a table's row or an element of a kind that it closes everywhere else."""
    source = seen.source.rstrip()[-_TAIL:]
    if _ENDS_A_BLOCK.search(source) and (_OPEN_TAG.search(source) or _leaves_a_block_open(source)):
        return True
    *_, above, row = ["", *tail.split("\n")]
    if above.startswith("|") and row.startswith("|") and above.rstrip().endswith("|"):
        return not row.endswith("|")
    return "\n```" in seen.text and seen.text.count("```") == 1


def _leaves_a_block_open(source: str) -> bool:
    block = None if source.endswith(">") else _OPEN_BLOCK.search(source)
    return block is not None and f"</{block['tag']}>" in source


def _stops_in_mid_sentence(target: Target, text: str) -> bool:
    """Goes by the last word and, as many writers leave out full stops, by whether this one uses them."""
    tail = text[-_TAIL:]
    line = tail.rpartition("\n")[2]
    sentence = _SENTENCE_START.compiled.split(line)[-1]
    earliest = 0 if "](" in line or "**" in line else max(0, len(line) - _LONGEST_LEAD_ON)
    if _LEADS_ON.search(line, earliest) or _LEFT_OPEN.search(sentence):
        return True
    if _ONLY_OPENS.fullmatch(sentence):
        return bool(_FULL_STOP.search(tail))
    if " " not in sentence or _CLOSES.match(sentence) or _SIGNED.search(tail):
        return False
    # More than two say no more.
    full_stops = len(list(islice(_FULL_STOP.finditer(tail), 2)))
    language = likely_language(target.view.words)
    if sentence.count(" ") >= 2:
        if sentence.rpartition(" ")[2] in _LEAD_ON_IN.get(language, ()):
            return True
        if language == "en" and _MAY_LEAD_ON.search(sentence):
            if _LIST_ITEM.match(line):
                return bool(_NEEDS_AN_OBJECT.search(sentence)) and not _STRANDS.search(sentence)
            is_stranded = _STRANDS.search(sentence) and not _OBJECT_AND_TO.search(sentence)
            return not is_stranded and (full_stops > 0 or sentence.count(" ") >= 6)
    # Any word may be the last. That takes a careful writer, and no word from the provider that it finished.
    if target.context.run.finish_reason or not full_stops or _UNMARKED_LINE.search(tail):
        return False
    if item := _LIST_ITEM.match(line):
        *earlier, sentence = _SENTENCE_START.compiled.split(line[item.end() :].lstrip())
        if not (earlier or _ends_its_items(tail)):
            return False
    is_greeted = bool(_GREETS.match(text))
    if target.is_reply:
        # A turn in a conversation is written with less care than a message that is sent.
        is_careful = (is_greeted or len(text) >= _LONG_REPLY) and full_stops > 1
        is_whole = _CLOSES.search(sentence) or _STRANDS.search(sentence)
        return is_careful and bool(_PLAIN_WORDS.match(sentence)) and not is_whole
    return (is_greeted or len(text) >= _LONG_MESSAGE) and _reads_as_unfinished(sentence)


def _ends_its_items(tail: str) -> bool:
    """Tells whether the two lines above the last are items that end in a full stop."""
    above = tail.split("\n")[-3:-1]
    return len(above) == 2 and all(_LIST_ITEM.match(line) and line.rstrip().endswith(".") for line in above)


def _reads_as_unfinished(sentence: str) -> bool:
    """Tells a sentence from what may rightly go without a full stop: a signature, a label, a link, a wish."""
    last = sentence.rpartition(" ")[2]
    if not last[-1:].isalnum() or "|" in sentence or "\t" in sentence or _SIGNATURE.match(sentence):
        return False
    if _SIGNED_IN_LINE.search(sentence) or is_pseudonym(last):
        return False
    small_words = len(_SMALL_WORD.spans(sentence))
    if last[0].islower():
        is_a_sentence = not _LABELLED.match(sentence) or small_words > _FEWEST_SMALL_WORDS
    else:
        # A full stop is often left off after a number to ring or a code to copy.
        is_a_sentence = small_words > _FEWEST_SMALL_WORDS and not _TO_COPY.search(sentence)
    return is_a_sentence and not _LAST_WORDS.search(sentence)


def last_words(seen: View) -> Span:
    """The place to show when only the run says that its message was cut."""
    end = len(seen.text.rstrip())
    return seen.original(_last_sentence(seen.text, end), end) if end else (0, len(seen.source))


def _last_sentence(text: str, end: int) -> int:
    """Where it starts, or where its last words do if it is long."""
    reach = max(0, end - _MAX_QUOTE)
    starts = [start.end() for start in _SENTENCE_START.compiled.finditer(text, reach, end)]
    if starts:
        return starts[-1]
    return max(reach, text.find(" ", reach, end - 1) + 1) if reach else 0


RULE = Rule(
    name=Check.CUT_OFF,
    find=_find,
    detail="the message stops before what it announces",
    label="Cut off",
    remedy=(
        "Finish every message: whatever you announce must follow in the same message. "
        "Keep it short enough to end properly."
    ),
    parts=(Part.BODY,),
)

"""Reads the words around a mention: what it is of, and whether it is a statement, a limit or a suggestion."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from datetime import tzinfo
from enum import Enum, auto
from functools import cached_property

from gradeloop.checks.numbers.attribution.lexicon import plain
from gradeloop.checks.numbers.dates.events import Event, event_before, events_in, without_places
from gradeloop.checks.numbers.dates.mentions import Mention, find_mentions
from gradeloop.checks.numbers.dates.zones import zones_named
from gradeloop.checks.numbers.non_quantities.calendar_words import WEEKDAY, WEEKDAY_RANGE
from gradeloop.checks.numbers.non_quantities.cursor import pattern
from gradeloop.checks.numbers.non_quantities.find import non_quantities_in
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.wording import Stems, stems_of, words_of
from gradeloop.checks.text.patterns import Pattern


class Limit(Enum):
    """The word that makes a mention a limit."""

    BY = auto()
    UNTIL = auto()
    FROM = auto()


# No word further from a mention speaks of it, and the limit keeps a long text linear.
_REACH = 200
_SENTENCE_END = Pattern(
    r"""[\n!?] | \. (?<! \b (?: Dr | Mr | Ms | St | Sr ) \. ) (?<! \b (?: Mrs | Sra | Dra ) \. )
        [*_"”)]*+ [ ]*+ (?= [A-ZÁÉÄÖÜ¿¡*] )"""
)
_CLAUSE_END = Pattern(r"[;—] | [ ] – [ ] | ,? [ ] (?: and | but | so | while | pero | aber | mais ) [ ]")
_LABEL = Pattern(r"[-•*_\"“|\s]*+ ( [^:|\t–—(*\"”]{2,60} ) [*\"” ]*+ [:|\t–—(]")
_CELL_EDGE = re.compile(r"[|\t]")

# The patterns from here on read words in lower case and without accents.
_LIMIT = Pattern(
    r"""\b (?: (?P<BY> by | before | not? [ ] later [ ] than | ahead [ ] of | prior [ ] to | spatestens | vor
                     | antes [ ] del? | avant | d'ici )
             | (?P<UNTIL> until | till | through | thru | up [ ] to | bis | hasta | jusqu'au? )
             | (?P<FROM> from | after | since | (?: starting | beginning ) (?! [ ] at ) | as [ ] of
                       | effective | ab | seit | nach | desde | (?: partir | despues ) [ ] d[eu]l? | des
                       | apres | depuis ) )
        (?: \W++ (?: the | this | next | on | at | about | around | end | close | of | day | business | eod
                   | noon | midnight | el | las? | le | zum | de[mn] | am | um ) \b )*+ \W*+ \Z"""
)
_SUGGESTION = Pattern(
    r"""\b (?: how [ ] about | why [ ] not | try | aim | consider | suggest\w* | recommend\w* | could | would
             | might | maybe | perhaps | ideally | if | unless | let's | \w+'d | adding | tip | konnte\w*
             | propos\w+ | is [ ] to | you [ ] should (?! [ ] (?: receive | get | have ) )
             | to [ ] be [ ] safe | wenn | podria\w* | si | pourr\w+ ) \b"""
)
_PROMISE = Pattern(
    r"""\b (?: i | we ) (?: 'll | [ ] will ) [ ] (?: \w+ [ ] )?
        (?: check | follow | call | remind | write | email | text | send | update | be [ ] in | get [ ] back
          | reach | contact | review | let ) \b"""
)
_DENIAL = Pattern(
    r"""\b (?: no [ ] (?! later | need | change | charge | problem ) [a-z]+ | instead [ ] of | rather [ ] than
             | not (?! [ ] (?: later | been | yet ) ) | (?: you're | are | be | days? ) [ ] off
             | kein\w* | frei | statt | libre ) \b | \A \W* off \b"""
)
_COMMAND = r"\A \W*+ (?: (?: please | just | then | also ) [ ] )?"
_ERRAND = Pattern(
    rf"""{_COMMAND} (?: call | reply | book | schedule | send | let | get | plan | start | stop | take | give
        | finish | check (?! [ -]? (?: in | out ) ) | use | set | allow | avoid | leave | put | stick | add )
        \b (?! [ *]* : | [ ] (?: date | time | … ) )"""
)
_REQUEST = Pattern(
    rf"""{_COMMAND} (?: pay | come | bring | make | keep | join | be | head | don't | do | remember | arrive
        | pick ) \b (?! [ *]* : ) | \b (?: please | kindly | bitte | por [ ] favor | veuillez | can ) \b"""
)
_ANOTHER = Pattern(
    r"""\b (?: next (?! [ ] [a-z]{3,6}day ) | new | another | following | again | replacement
        | second | third | final | previous
             | prior | renew(?:al)? | exten[ds]\w* | nachste\w* | neue\w* | proxim[oa] | nuev[oa]
             | siguiente | prochaine? | nouve\w+ ) \b"""
)
_PAST = Pattern(
    r"""\b (?: was | were | had | came | went | did | made | saw | left | took | got | ran
             | (?<! \b is [ ] ) (?<! \b are [ ] ) (?<! 're [ ] ) \w{3,}ed
             | war | waren | wurden? | hatte\w* | fue | estuvo | etait | ete ) \b"""
)
_AHEAD = Pattern(r"'ll \b | \b (?: will | shall | going | wird | werden | sera ) \b")
_MEETING = Pattern(
    r"""\b (?: see(?:ing)? [ ] you | you [ ] down | you're [ ] (?: booked | scheduled | seeing ) | esperamos
             | sehen [ ] uns | erwarten [ ] (?: sie | dich ) | attendons ) \b"""
)
_THANKS = Pattern(r"\b (?: great | good | nice | lovely | glad ) [ ] (?: to [ ] see | seeing ) \b")
_IS_DUE = Pattern(r"\b (?: is | are | falls? | it's ) [ ] due \W* \Z")
_EXCLUSIVE = Pattern(
    r"\b (?: before | after | vor | nach | antes | despues | avant | apres ) \b [\w ]{0,9} \Z"
)
# The noun must head its clause, as it does not in "the last day to move your visit is tomorrow".
_IS = Pattern(
    r"""(?: \A \W* | [,:] [ ] | \b that [ ] ) (?: your | the | [st]u | ihre? | deine? | votre | \w+'s )
        (?: [ ] \w+ )? [ ] (?P<noun> \w+ ) (?<! \b with ) [ ] (?: with [ ] [\w. ]{1,30} [ ] )?
        (?: is | es | ist | est ) [ ] (?: on [ ] | this [ ] )? \W* \Z"""
)
_ABOUT = Pattern(
    r"(?: ~ | \b (?: around | about | roughly | approx\w* | gegen | etwa | vers | sobre [ ] las ) \W+ ) \Z"
)
_AT = Pattern(r"(?: @ | \b (?: at | between | um | gegen | von | las? | a | de | time | for | is ) ) \W* \Z")
_MEASURED = Pattern(r"[ ]? (?: / | (?: per | min\w* | pace | split | hours | hrs ) \b )")
_HOLIDAY = Pattern(
    r"""[a-z] [ ] Day \b | \b (?: Christmas | Easter | Thanksgiving | New [ ] Year | Halloween | [Hh]olidays?
        | Feiertag | Weihnacht\w+ | Ostern | Navidad | festivo | Noël | férié | [Dd]aylight
        | [Cc]locks ) \b"""
)
_NO_APPOINTMENT = Pattern(
    r"""\b (?: happy | good | great | nice | lovely | wonderful | black | cyber | last | past | feliz | buen
             | pasado | schonen | letzten | vergangenen | bon | joyeux ) [ ] \Z"""
)
# After a time, a clock that is not the reader's: "UTC+2", "HKT", "Lisbon time".
_OTHER_CLOCK = Pattern(
    r"""[ *_]* \(? (?: (?: UTC | GMT ) [ ]? [-+−] | [A-Z]{1,3} T \b | Central | Mountain
                     | (?P<place> [A-Z] [\w.]+ (?: [ ] [A-Z] \w+ )? ) [ ] [Tt]ime
                     | hora [ ] de | heure [ ] de )"""
)
_COUNTED_FROM = Pattern(
    r"""\b (?: weeks? | days? | months? | years? | fortnight ) [ ] (?: from | on | after | before
        | ago ) [ ] \Z"""
)
_LOCAL = Pattern(r"\b (?: locale? | ortszeit ) \b")

# From a word that makes a statement general to the end of its sentence, or of the list under it.
_GENERAL = rf"""
    (?<!\w)
    (?:{WEEKDAY_RANGE}(?!,?\ (?:[0-9]+\ )?(?-i:[A-Z])[a-z]+\ [0-9]+\b(?!\ ?[ap]m|:))
      |{WEEKDAY}s|(?:los|les)\ {WEEKDAY}|every|each|daily|weekdays|weekends
      |(?<!an\ )opens?(?!\ (?:slot|spot|appointment|invoice))|closed|closes?(?=\ (?:at|on|early))
      |(?:opening|office|business|our|support)\ hours|hours(?=\**:)
      |abiertos?|abrimos|abre|cerrados?|cerramos|horario|cada|todos\ los
      |geöffnet|geschlossen|(?:öffnungs|sprech)zeiten|jeden|täglich|werktags
      |ouverte?s?|fermée?s?|horaires|chaque|tous\ les)\b
    (?:(?!\b(?:your|see\ you|but|su|tu|pero|ihr|dein|aber|votre|ton|mais)\b)
       (?:[^.!?\n]|\.(?!\s+(?-i:[A-Z]))|\n(?=[-*•\ ]*(?:{WEEKDAY}|sat\b|sun\b))))*
"""
# Between hours and the words that then make them general: "9am-5pm, Monday to Friday".
_BEFORE_GENERAL = r",?\ \(?(?:on\ |from\ |de\ |du\ |von\ )?"


class Passage:
    """A subject, a body or a fact's text, with its mentions."""

    def __init__(self, text: str, locale: str) -> None:
        self.text = text
        self.language = read_locale(locale).language
        self.non_quantities = non_quantities_in(text, locale)
        self.mentions: Sequence[Mention] = find_mentions(text, self.non_quantities, locale)
        self._starts = [mention.start for mention in self.mentions]
        self._cues: dict[Mention, Cues] = {}

    def cues(self, mention: Mention) -> "Cues":
        if mention not in self._cues:
            self._cues[mention] = Cues(self, mention)
        return self._cues[mention]

    @cached_property
    def zones(self) -> tuple[tzinfo, ...]:
        return zones_named(self.text)

    def sentence_at(self, start: int, end: int) -> tuple[int, int]:
        """Returns the place of the sentence that holds a stretch, cut to what is within reach."""
        starts = self._sentence_starts
        first, last = starts[bisect_right(starts, start) - 1], starts[bisect_right(starts, end - 1)]
        return max(first, start - _REACH), min(last, end + _REACH)

    def mentions_in(self, start: int, end: int) -> Sequence[Mention]:
        return self.mentions[bisect_right(self._starts, start - 1) : bisect_right(self._starts, end - 1)]

    def is_general(self, start: int, end: int) -> bool:
        """Tells whether a stretch speaks of every week, as opening hours do."""
        spans = self._general
        following = bisect_right(spans, start, key=lambda span: span[0])
        if following and start < spans[following - 1][1]:
            return True
        return following < len(spans) and bool(
            pattern(_BEFORE_GENERAL).fullmatch(self.text, end, spans[following][0])
        )

    def heading(self, position: int) -> str:
        """Returns the heading of the table's column that holds the position, if one does."""
        if not self._tables:
            return ""
        start, cells = self._tables[bisect_right(self._tables, position, key=lambda row: row[0]) - 1]
        if not cells or position - start > _REACH:
            return ""
        column = len(_CELL_EDGE.findall(self.text, start, position))
        return cells[column] if column < len(cells) else ""

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [0, *(end.end() for end in _SENTENCE_END.finditer(self.text)), len(self.text) + 1]

    @cached_property
    def _general(self) -> list[tuple[int, int]]:
        return [found.span() for found in pattern(_GENERAL).finditer(self.text)]

    @cached_property
    def _tables(self) -> list[tuple[int, list[str]]]:
        """The start of each line, with the cells of the heading above it if it is a table's row."""
        if not _CELL_EDGE.search(self.text):
            return []
        rows, header, start = [], list[str](), 0
        for line in self.text.split("\n"):
            cells = _CELL_EDGE.split(line)
            rows.append((start, header if len(cells) == len(header) else []))
            if len(cells) < 2:
                header = []
            elif not header and not any(map(str.isdigit, line)):
                header = cells
            start += len(line) + 1
        return rows


class Cues:
    """What the words say of one mention. Each property is worked out only if it is asked for."""

    def __init__(self, passage: Passage, mention: Mention) -> None:
        self.passage = passage
        self.mention = mention
        self.start, self.end = passage.sentence_at(mention.start, mention.end)
        self.neighbours = passage.mentions_in(self.start, self.end)
        earlier = [other.end for other in self.neighbours if other.end <= mention.start]
        later = [other.start for other in self.neighbours if other.start >= mention.end]
        # The words back to the mention before it, and on to the next, as written.
        self.before = passage.text[max(earlier, default=self.start) : mention.start]
        self.after = passage.text[mention.end : min(later, default=self.end)]

    @cached_property
    def sentence(self) -> str:
        return _plain(self.passage.text[self.start : self.end])

    @cached_property
    def clause(self) -> str:
        """The words of its clause, with its column's heading."""
        text, mention = self.passage.text, self.mention
        left = _CLAUSE_END.compiled.split(text[self.start : mention.start])[-1]
        right = _CLAUSE_END.compiled.split(text[mention.end : self.end], 1)[0]
        return _plain(f"{left} … {right} {self.heading}")

    @cached_property
    def stems(self) -> Stems:
        return stems_of(words_of(self.clause), self.passage.language)

    @cached_property
    def heading(self) -> str:
        return self.passage.heading(self.mention.start)

    @cached_property
    def event(self) -> Event | None:
        """What the words straight before it, or its column's heading, say that it is of."""
        if self.mention.opener:
            return None
        if event := event_before(_plain(without_places(self.before[-80:]))):
            return event
        headed = events_in(_plain(self.heading)) if self.heading else []
        return headed[0] if len(headed) == 1 else None

    @cached_property
    def events(self) -> Sequence[Event]:
        return events_in(self.clause)

    @property
    def events_after(self) -> Sequence[Event]:
        """What the words straight after it name: "an 11:05 arrival"."""
        return events_in(_plain(self.after[:14]))

    @cached_property
    def limit(self) -> Limit | None:
        """Set where it is a limit such as "by Friday", and no end of a range."""
        found = None if self.mention.partner else _LIMIT.search(self._lead)
        return found and Limit[found.lastgroup or ""]

    @cached_property
    def is_general(self) -> bool:
        first = self.mention.opener or self.mention
        return self.passage.is_general(first.start, (first.closer or first).end if first.time else first.end)

    @cached_property
    def is_suggestion(self) -> bool:
        return bool(_SUGGESTION.search(self.sentence))

    @cached_property
    def is_suggested(self) -> bool:
        """Whether a suggestion or a condition leads to it. In "it ends Friday unless you pay" none does."""
        lead = _plain(self.passage.text[self.start : self.mention.start])
        return bool(_SUGGESTION.search(lead)) or "?" in self.sentence or "would" in self.after[:20]

    @cached_property
    def is_request(self) -> bool:
        return bool(_REQUEST.search(self.clause)) or self.is_errand

    @property
    def is_errand(self) -> bool:
        """Whether it times something else that the reader is to do: "take one at 8 AM"."""
        return bool(_ERRAND.search(self.clause))

    @cached_property
    def is_own_plan(self) -> bool:
        """Whether it is the writer's promise, a holiday or a day off, for which no fact is needed."""
        near = f"{self.before[-45:]} {self.after[:25]}"
        return bool(
            _PROMISE.search(self.clause) or _HOLIDAY.search(near) or _DENIAL.search(_plain(self.before[-30:]))
        )

    @cached_property
    def is_of_another(self) -> bool:
        """Whether it is of "the next" or "a new" one, which a past fact does not date."""
        return bool(_ANOTHER.search(self.sentence))

    @cached_property
    def is_past(self) -> bool:
        return bool(_PAST.search(self.clause)) and not self.is_ahead

    @cached_property
    def is_ahead(self) -> bool:
        return bool(_AHEAD.search(self.clause))

    @property
    def is_meeting(self) -> bool:
        """Whether it says when the reader is expected: "see you on Friday"."""
        return bool(_MEETING.search(self.clause))

    @property
    def is_thanks(self) -> bool:
        """Whether it looks back on a meeting: "great to see you on Friday"."""
        return bool(_THANKS.search(self.clause))

    @property
    def is_label(self) -> bool:
        """Whether it heads a row, or owns what follows: "Monday: 25 minutes", "Monday's session"."""
        is_first = not any(map(str.isalpha, self.before))
        return self.after.startswith(("'s", "’s")) or (is_first and self.after.lstrip("* ")[:1] in ":|\t–—-")

    @property
    def has_verb(self) -> bool:
        """Whether "is due" leads to it, and not the label "Amount due"."""
        return bool(_IS_DUE.search(self._lead))

    @property
    def is_exclusive(self) -> bool:
        """Whether its limit leaves the day itself out."""
        return bool(_EXCLUSIVE.search(self._lead))

    @property
    def is_greeting(self) -> bool:
        """Whether a weekday is one of "Happy Friday", "last Friday" or "Good Friday"."""
        return bool(_NO_APPOINTMENT.search(self._lead)) or self.after.startswith((" pasado", " dernier"))

    @property
    def is_local(self) -> bool:
        """Whether it is in "local time", which for a traveller is not the time at home."""
        return bool(_LOCAL.search(self.sentence))

    @property
    def label(self) -> str:
        """The words that open its line, up to a colon, a dash or a cell's edge."""
        found = _LABEL.match(self.passage.text[self.start : self.mention.start])
        return found[1].strip() if found else ""

    @property
    def is_approximate(self) -> bool:
        lead = self._lead
        if self.mention.opener or lead == " and ":
            earlier = [other for other in self.neighbours if other.start <= self.mention.start]
            lead = self.passage.cues(self.mention.opener or earlier[max(len(earlier) - 2, 0)])._lead
        return bool(_ABOUT.search(lead))

    @property
    def subject(self) -> Stems:
        """The stem of the noun in "your appointment is …"."""
        found = _IS.search(_plain(self.before[-80:]))
        return stems_of([found["noun"]], self.passage.language) if found else frozenset()

    @property
    def is_measured(self) -> bool:
        """Whether a unit follows its time, as in "5:30 per km"."""
        return bool(self.mention.time and _MEASURED.match(self.passage.text, self.mention.time.end))

    @cached_property
    def is_clock_time(self) -> bool:
        """Whether its time is one of day, and no pace or result such as "finished in 1:45"."""
        mention = self.mention
        if not mention.time or self.is_measured:
            return False
        written = self.passage.text[mention.time.start : mention.time.end]
        is_marked = any(map(str.isalpha, written)) or mention.has_day or mention.partner
        return bool(is_marked or self.limit or self.event or self.heading or _AT.search(self._lead))

    @cached_property
    def own_zones(self) -> tuple[tzinfo, ...]:
        """The zones of a label straight after its time: "3 PM ET"."""
        label = self._after_time.lstrip(" (*_").split(None, 1)
        return zones_named(
            self._after_time[:12] if label and label[0] in ("UTC", "GMT") else "".join(label[:1])
        )

    @property
    def is_counted_from(self) -> bool:
        """Whether another day is counted from it: "a week from Friday"."""
        return bool(_COUNTED_FROM.search(self._lead))

    def is_on_another_clock(self, zone: tzinfo | None) -> bool:
        """Tells whether a label that names no known zone follows its time: "3 PM Lisbon time"."""
        found = not self.own_zones and _OTHER_CLOCK.match(self._after_time)
        if not found:
            return False
        return not (found["place"] and found["place"].replace(" ", "_") in str(zone))

    @cached_property
    def _after_time(self) -> str:
        time = (self.mention.closer or self.mention).time or self.mention.time
        return self.passage.text[time.end : time.end + 40] if time else ""

    @cached_property
    def _lead(self) -> str:
        return _plain(self.before[-50:])


def _plain(text: str) -> str:
    return plain(text).replace("*", "")

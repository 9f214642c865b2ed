"""Finds words that the model wrote for whoever asked for the message, and not for its reader.

They stand around the message proper, so their place tells as much as their wording:

    Sure! Here's a friendly reminder:       a preamble, since a greeting follows it
    Subject: Your visit                     a header, in the body
    Hi Ana, …
    Best, Sam
    Let me know if you'd like it shorter.   a note, since it follows the signature
"""

import re
from collections.abc import Iterator

from gradeloop.checks.rules.names.given import given_to
from gradeloop.checks.rules.names.roles import Role
from gradeloop.checks.rules.rule import Hit, Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span
from gradeloop.checks.text.surroundings import GREETING, SIGN_OFF, Surroundings
from gradeloop.core.text import word_set
from gradeloop.records.results import Check, Part
from gradeloop.records.runs import Channel

_SUBJECT = r"""(?i: (?:e-?mail[ ])? subject (?:[ ]line)? | betreff | asunto | objet | oggetto | assunto
    | onderwerp | 件名 | 主题 )"""
_GREETING_LINE = rf"""(?: {GREETING} | (?i: sehr[ ]geehrte[r]? | guten[ ]tag | querid[oa] | olá | prezad[oa]
    | ciao | gentile ) )
    (?: [ ] [^\s,!:]++ ){{0,3}}+ [ ]? [,!:\n]"""
_STARTS_A_MESSAGE = rf"""[\s>*_`"“„«\#-]*+ (?: {_GREETING_LINE} | {_SUBJECT} [*_ ]*+ [:：] )"""
_STYLE = r"""(?: formal | informal | casual | friendly | friendlier | polite | professional | concise | short
    | shorter | longer | brief | warm | warmer | firm | firmer | direct | playful | gentle | softer
    | empathetic
    | urgent | persuasive | revised | rewritten | polished | improved | suggested | possible | sample
    | personali[sz]ed | alternative )"""
_TEXT = r"(?: e-?mail | message | reply | response | sms | text | letter | note )"

_ASSENT = r"""(?: sure (?:[ ]thing)? | certainly | of[ ]course | absolutely | okay | ok | got[ ]it
    | no[ ]problem
    | alright | great | claro (?:[ ]que[ ]sí)? | por[ ]supuesto | natürlich | gerne? | klar | bien[ ]sûr
    | certo | certamente | natuurlijk | 好的 | 当然 | はい )"""
_HERE_IS = r"""(?: here (?: ['’]s | [ ]is | [ ]are ) | below[ ]is | I (?: ['’]ve | [ ]have )? [ ]
    (?: drafted | (?:re)?written | prepared | put[ ]together | reworded | rephrased )
    | aquí[ ](?: tienes? | está | va )
    | hier[ ](?:ist|is|sind)
    | voici | aqui[ ]está | ecco | 以下[是は] )"""
_HANDS_OVER = Pattern(
    rf"""\W*+ (?P<assent> {_ASSENT} \b [^\n]{{0,60}}? )?
        (?P<offer> {_HERE_IS} [^\n:：]{{0,200}}? | draft (?: [ ] {_TEXT} )? ) (?: [:：]
        | \.? (?= [ \r]*+ \n ) )""",
    re.IGNORECASE,
)
_ASSENTS = Pattern(
    rf"\W*+ {_ASSENT} (?= [ ]? [,!.，！] ) [^\n]{{0,200}}? [:：!.] (?= [ \r]*+ \n )", re.IGNORECASE
)
# With no colon, the offer must be a whole line, or a whole sentence after an assent. "Here's the draft."
# alone may come with a file.
_OFFERS_A_DRAFT = Pattern(
    rf"""\W*+ (?P<assent> {_ASSENT} [^\w\n]{{1,6}}+ )? (?: here (?: ['’]s | [ ]is ) | below[ ]is ) [ ]
        (?: an? | (?(assent) (?: the | your | my ) | (?!) ) ) [ ]
        (?: (?: {_STYLE} | quick | first | rough | simple | new | updated ) ,? [ ] ){{0,2}} draft
        (?: [ ] (?: (?: of | for ) [ ] (?: an? | the | your ) [ ] )? (?: [\w-]++[ ] )??
            (?: {_TEXT} | reminder ) )?
        (?: [ ] (?: for[ ]you | below | you[ ](?: can | could )[ ](?: send | use ) ) )?
        (?= [^\w\n\ufffc]*+ (?: \n | \Z ) | (?(assent) [.!…]++ [ ] (?-i: [A-Z] ) | (?!) ) )""",
    re.IGNORECASE,
)
# These say by themselves that what follows is for someone else to send.
_NAMES_A_DRAFT = Pattern(
    rf"""\b (?: (?: a | the | your | my ) [ ] (?: \w++,?[ ] ){{0,2}}? draft
                (?: \Z | [ ] (?: (?: of | for ) [ ] (?: an? | the | your ) [ ] )?
                (?: [\w-]++[ ] )?? {_TEXT} \b )
              | {_STYLE} ,? [ ] (?: [\w-]++[ ] ){{0,2}}? (?: e-?mail | sms | text[ ]message | reply
                  | response ) \b
              | (?: rewritten | reworded | rephrased ) \b
              | {_STYLE} [ ] version [ ] of [ ] (?: the | your ) [ ] {_TEXT}
              | (?: {_TEXT} | reminder | draft | version | template ) \b [^\n]{{0,60}}? [ ]
                (?: you[ ](?: can | could | might ) [ ] (?: send | use | post | paste | copy | share )
                | for[ ]you[ ]to[ ]send
                  | (?: for | to ) [ ] (?: the | your ) [ ] (?: customer | client | patient
                      | recipient ) \b ) )""",
    re.IGNORECASE,
)
_PASSES_ON = Pattern(
    r"""\b (?: sent | left | wrote | received | got | from | forward\w*+ | original | copy
             | approv\w++ | review | sign-off ) \b""",
    re.IGNORECASE,
)
# "Here's the text:" hands it over only if the text stands apart, as an address or a code would not.
_NAMES_THE_TEXT = Pattern(
    rf"""\b (?: (?: an? | the ) [ ] (?: [\w-]++,?[ ] ){{0,3}}? (?: e-?mail | message | sms | reply | response
        | post )
              | your[ ] (?: \w++[ ] )? (?: e-?mail | sms ) | {_STYLE}[ ]version ) (?: [ ](?: for
                  | to ) (?: [ ]\w++ ){{1,3}} )? \Z""",
    re.IGNORECASE,
)
_SET_APART = Pattern(r"""(?: [ \r]*+ \n \s*+ | [ ] (?= ["“] ) ) (?! > ) \W*+ (?: \S++ \s++ ){3}""")
_MESSAGE_FOLLOWS = Pattern(_STARTS_A_MESSAGE)

_SUBJECT_LINE = Pattern(
    rf"""(?: [\s*]*+ (?i: to | from | cc ) : [^\n]*+ \n ){{0,3}}+ [\s*_\#`-]*+
        (?P<line> {_SUBJECT} [*_ ]*+ [:：] [^\n]*+ )
        (?! \n [*]*+ (?! (?i: body | to | from | message ) \b ) \w++ [*]*+ : [ *] )   # one label in a list"""
)

_VERSION = Pattern(
    rf"""^ [ \#*_\d.)-]*+ (?P<heading>
        (?i: option | version | variant[e]? | variation | draft | alternative | opción | versión )
        [ ] \#? (?: \d | [A-D] ) (?! \w | \.\d )
        (?P<style> [ *_:(–—-]++ (?i: (?: more[ ] )? {_STYLE} ) (?= [ ]? [):*\n,/&] | [ ](?:and|tone) ) )?
      | (?P<named> (?i: (?: more[ ] )? {_STYLE} [ ] (?: version | tone ) ) ) (?= [*_]*+ [:\n] )
      | (?i: {_STYLE} ) (?= [*_]*+ : ) )
        (?P<message> (?: [^\n:]{{0,40}}+ [:\n] )? {_STARTS_A_MESSAGE} )?""",
    re.MULTILINE,
)

# A flight can be direct and a stay short.
_OF_WORDS = Pattern(
    r"formal | casual | friendl | polite | playful | concise | empath | version | draft | tone", re.I
)

_END_OF_MESSAGE = Pattern(
    rf"""^ [ *_]*+ {SIGN_OFF} (?: [,!.]? [ *_\r]*+ \n \s*+ | ,[ ] ) [^\n]{{1,60}}+ $
      | ^ (?P<ruler> -{{3,}}+ | \*{{3}} | _{{3,}}+ | ``` ) [ \r]*+ $""",
    re.MULTILINE,
)
_ABOUT_THE_WORDING = Pattern(
    r"""\b (?: (?: make | like | want | prefer ) [ ] (?: it | this | the[ ]tone
        | an? ) (?: [ ]to[ ](?:be|sound) )?
                (?: [ ] (?: more | less | a[ ]bit | any ) ){0,2}
                [ ] (?: formal | casual | friendlier | shorter | warmer | firmer | concise | softer )
                (?= [.,?!)] | [ ] (?: or | version | tone ) \b )
              | (?: adjust | change | tweak | soften | modify | kept | different ) (?: [ ] \w++ ){0,3}? [ ]
                (?: tone | wording ) \b
              | (?: replace | fill[ ]in ) [ ] (?: \w++[ ] ){0,3}? (?: placeholders? | brackets | bracketed )
              | (?: word | character ) [ ] count [*]*+ : | (?<= [(\[] ) \d++ (?: /\d++ )? [ ]
                (?: characters | chars | words ) [)\]] \W*+ \Z
              | (?: changes | edits ) [ ] before [ ] (?: I[ ]send | sending ) )""",
    re.IGNORECASE,
)
_ABOUT_THE_MESSAGE = Pattern(
    rf"""\b (?: (?: you['’]d | you[ ]would | would[ ]you | you ) [ ] (?: like | want | need ) [ ]
                (?: me[ ]to[ ] (?: adjust | change | revise | tweak | make | shorten | add | rewrite
                | translate
                                 | draft | send[ ](?:it|this) )
                  | any [ ] (?: \w++[ ] )? (?: changes | edits | adjustments | tweaks
                      | revisions ) (?! [ ]to[ ]your )
                  | another[ ]version )
              | want[ ]me[ ]to[ ] (?: adjust | revise | tweak | make[ ]it | shorten | rewrite )
              | feel[ ]free[ ]to[ ] (?: adjust | customi[sz]e | modify | edit | tweak | personali[sz]e
                  | adapt )
                (?! [ ]your )
              | before[ ](?: you[ ]send | sending ) (?: [ ](?:it|this) )? (?= [.,!)] )
              | I (?: ['’]ve | [ ]have )? [ ] (?: kept[ ](?:it|this|the) | assumed | left[ ]out | omitted
                  | avoided )
              | this [ ] (?: draft | version | {_TEXT} ) [ ]
                (?: keeps | maintains | strikes | acknowledges | uses | aims | balances | conveys | stays
                  | is[ ] (?: {_STYLE} | under[ ]\d ) )
              | replace [ ] (?: \w++[ ] ){{1,4}}? with[ ](?: the | your )[ ](?: actual | real )
              | why[ ](?: this | it )[ ]works | (?: key[ ] )? changes[ ](?:I[ ])?made \W*? :
              | (?: ton | tono ) [ ] (?: anpassen | ändern ) | (?: ajuste | ajustar
                  | adapte[r]? ) [ ] (?:el|le) [ ] tono? ) \b""",
    re.IGNORECASE,
)
# Wherever they stand, these speak to whoever runs the assistant, or of what it was handed.
_TO_THE_OPERATOR = Pattern(
    r"""(?: ^ | [(\[] | [.!?][ ] ) [ *_]*+ (?: (?: note | message ) [ ] (?: to | for ) [ ] (?: the[ ] )?
              (?: operator | sender | self | reviewer | dev(?:eloper)?s? | maintainer
                | whoever[ ](?:runs|sends) )
              \b
          | internal[ ]note \b [^\n]{0,12}? (?: not | remove | delete ) \b
          | (?: operator | developer )[ ]note [*_]*+ : )
      | \b (?: re-?run[ ]me | (?: delete | remove ) [ ] this [ ] (?: note | line ) [ ] before ) \b""",
    re.IGNORECASE | re.MULTILINE,
)
_ITS_INPUT = Pattern(
    r"""\b (?: the [ ] (?: facts | payload | context | input | prompt | JSON )
                 (?: [ ] (?: object | provided | supplied | given | (?: I[ ]was | you ) [ ] \w++ )
                   | (?= [ ] (?: did | do | does ) (?: n['’]t | [ ]not ) [ ] (?: include | contain
                     | give | say ) ) )
             | the [ ] (?: provided | supplied ) [ ] (?: facts | context )
             | the [ ] (?: data | information ) [ ] I [ ] was [ ] given
             | (?: provided | included | given | supplied ) [ ] in [ ] the [ ] (?: facts | payload
               | prompt ) ) \b""",
    re.IGNORECASE,
)
_AWAITS_SENDING = Pattern(
    r"""\b (?: I (?: ['’]ve | [ ]have )? [ ] drafted [ ] the [ ] (?: SMS | text | e-?mail | message
        | reminder )
             | (?: send | sending ) [ ] (?: it | this ) [ ] to [ ] the [ ] (?: customer | recipient
               | patient ) ) \b"""
)
_SENDING_WORDS = word_set("drafted send sending")
_LACKS = Pattern(r"\b (?: no | not | missing | empty | lacks? ) \b | n['’]t \b", re.IGNORECASE)
_I = Pattern(r"\b I \b")
_OPERATOR_WORDS = word_set("note run rerun message facts payload context input prompt json given")
_POSTSCRIPT = Pattern(r"^ \W*+ P\.?[ ]?S\b .*+", re.MULTILINE)
_SENDS_A_DRAFT = Pattern(r"\b (?: draft | attached | copy | wording | essay | article | post ) s? \b", re.I)
_ASKS_FOR_WRITING = Pattern(
    r"""\b (?: (?:re)?writ\w++ | draft\w*+ | compose | rephrase | reword | word | edit | translate | proofread
             | template | versions? | shorter | create | generate | e-?mail | letter | what[ ]should[ ]I[ ]say
             | \w*schreib\w++ | formulier\w++ | escrib\w++ | redact\w++ | écri\w++ | rédige\w*+ ) \b""",
    re.IGNORECASE,
)
_NOTE_WORDS = word_set(
    """tone wording shorter formal casual friendlier warmer firmer concise softer placeholder placeholders
    brackets bracketed count characters chars words note changes edits adjustments tweaks revisions me free
    sending send kept assumed omitted avoided left this works ton tono version"""
)
# On these a reply is passed on by a program, and whoever asked for it is not its reader.
_SENT_ON = (Channel.EMAIL, Channel.SMS)
_TAIL = 800


def _find(target: Target) -> list[Hit]:
    seen = target.view
    prose = seen.prose
    faults = [
        *((span, "a preamble that hands the message over as a draft") for span in _preamble(prose)),
        *((span, "a subject line in the body") for span in _subject_line(prose)),
        *((span, "several versions to choose from") for span in _versions(prose)),
    ]
    if not _NOTE_WORDS.isdisjoint(seen.words):
        faults += [(span, "a note about the message, after its end") for span in _closing_note(prose)]
    if not faults and not _OPERATOR_WORDS.isdisjoint(seen.words):
        faults += [(span, RULE.detail) for span in _aside(prose, is_an_answer=bool(target.question))]
    may_await_sending = target.channel in _SENT_ON and not _SENDING_WORDS.isdisjoint(seen.words)
    if not faults and may_await_sending and (handover := _AWAITS_SENDING.search(prose)):
        # A colleague may rightly be shown a draft, and the customer may not.
        addressees = given_to(target.context).addressees(target.message.to)
        if any(name.role in (Role.READER, Role.THING) for name in addressees):
            faults.append((handover.span(), RULE.detail))
    # Where the reader asked for a piece of writing, the reader is the operator.
    if not faults or (target.channel not in _SENT_ON and _ASKS_FOR_WRITING.search(target.question)):
        return []
    return [Hit(seen.original(*span), detail) for span, detail in faults]


def _preamble(prose: str) -> Iterator[Span]:
    if span := _handover(prose):
        yield span
    elif offer := _OFFERS_A_DRAFT.match(prose):
        yield offer.span()


def _handover(prose: str) -> Span | None:
    """Returns an opening that leads up to the message proper."""
    opening = _HANDS_OVER.match(prose) or _ASSENTS.match(prose)
    if opening is None or _PASSES_ON.search(opening[0].lower().replace("got it", "")):
        return None
    offer = opening.groupdict().get("offer") or ""
    is_set_apart = _NAMES_THE_TEXT.search(offer) and _SET_APART.match(prose, opening.end())
    if is_set_apart or _MESSAGE_FOLLOWS.match(prose, opening.end()) or _NAMES_A_DRAFT.search(offer):
        return opening.span()
    return None


def _subject_line(prose: str) -> Iterator[Span]:
    if header := _SUBJECT_LINE.match(prose):
        yield header.span("line")


def _versions(prose: str) -> Iterator[Span]:
    """Choices for the reader have headings too. Versions are named for their style, or each greets anew."""
    if "\n" in prose:
        versions = [
            heading
            for heading in _VERSION.finditer(prose)
            if heading["style"] or heading["named"] or heading["message"]
        ]
        if len(versions) > 1 and any(
            version["message"] or _OF_WORDS.search(version[0]) for version in versions
        ):
            yield versions[1].span("heading")


def _aside(prose: str, *, is_an_answer: bool) -> Iterator[Span]:
    """Yields a note to the operator, or a complaint about the input. A chat's user gave the input."""
    if note := _TO_THE_OPERATOR.search(prose):
        yield note.end() - len(note[0].lstrip(".!? ")), note.end()
    elif not is_an_answer and (named := _ITS_INPUT.search(prose)):
        sentence = f"{Surroundings.of(prose, *named.span()).sentence} {named[0]}"
        if _LACKS.search(sentence) and _I.search(sentence):
            yield named.span()


def _closing_note(prose: str) -> Iterator[Span]:
    tail = max(0, len(prose) - _TAIL)
    end = _END_OF_MESSAGE.search(prose, tail)
    if end:
        after = _POSTSCRIPT.compiled.sub(lambda line: " " * len(line[0]), prose[end.end() :])
        is_a_letter = not end["ruler"] or _MESSAGE_FOLLOWS.match(prose)
        note = _ABOUT_THE_WORDING.search(after) or (_ABOUT_THE_MESSAGE.search(after) if is_a_letter else None)
        if note:
            yield end.end() + note.start(), end.end() + note.end()
            return
    # With no signature to go by, it is a last paragraph that speaks of the wording of those above.
    last = max(prose.rstrip().rfind("\n"), prose.rfind(" ("), tail)
    if last and (note := _ABOUT_THE_WORDING.search(prose, last)) and not _SENDS_A_DRAFT.search(prose[:last]):
        yield note.span()


RULE = Rule(
    name=Check.OPERATOR_NOTE,
    find=_find,
    detail="words for whoever asked for the message, and not for its reader",
    label="Speaks to its operator",
    remedy=(
        "What you write goes to the reader exactly as it stands. Give one finished message, "
        "with no introduction, no subject line in its body, no alternatives and no notes after it."
    ),
    parts=(Part.BODY,),
)

"""Finds a provider's error or a program's traceback that went out in place of words.

People also write about errors: "If you see Error 429, wait a minute." So an error counts by its machine-made
form, and only where the message does not present it as something that it reports or explains.
"""

import re

from gradeloop.checks.rules.rule import Rule, Target
from gradeloop.checks.text.patterns import EXAMPLE, Pattern, Span
from gradeloop.checks.text.surroundings import Surroundings
from gradeloop.checks.text.zones import ZoneKind
from gradeloop.core.text import normalize
from gradeloop.records.results import Check
from gradeloop.records.runs import Channel

_STATUS = r"""[45]\d\d :? [ ] (?: Internal[ ]Server[ ]Error | Bad[ ](?:Gateway|Request)
    | Too[ ]Many[ ]Requests
    | Service[ ](?:Temporarily[ ])?Unavailable | Gateway[ ]Time-?out | Unauthorized | Forbidden | Not[ ]Found
    | (?:Client|Server)[ ]Error | RESOURCE_EXHAUSTED | UNAVAILABLE | INVALID_ARGUMENT )"""
_PROGRAMS_ERROR = Pattern(
    rf"""Traceback[ ]\(most[ ]recent[ ]call[ ]last\) | File[ ]"[^"\n]{{1,200}}+",[ ]line[ ]\d++
      | ^ [ \t]++ at[ ] [\w.$<> ]{{1,120}}+ \(? [^\s()]{{0,200}}? \.\w{{1,5}} : (?:line[ ])? \d++
      | Exception[ ]in[ ]thread[ ]" | ^ panic:[ ]runtime | ^ goroutine[ ]\d++[ ]\[
      | (?<![\w.]) (?: [a-z_]\w*+ \. )*+ [A-Z]\w{{1,60}}? (?: Error | Exception ) (?= :[ ]\S | \( ["'\w] )
      | \[Errno[ ]-?\d++\] | \b (?: connect | read | getaddrinfo ) [ ] E[A-Z_]{{4,}}+ | SQLSTATE\[
      | HTTPS?ConnectionPool\( | Cannot[ ]read[ ]propert(?:y|ies)[ ] | '\w++'[ ]object[ ](?:has[ ]no|is[ ]not)
      | (?: \A \W*+ | (?i: error | failed | HTTP (?: /[\d.]++ )? ) :? [ ] ) {_STATUS} (?! [ ]
          (?! for[ ]url ) [a-z] )
      | \A \W*+ (?: An[ ](?:unexpected[ ])?error[ ]occurred: (?! .* \b your? \b ) | \w++[ ]Error\]:
          | Error:[ ]E[A-Z]{{5}} )
      | (?i: request[ ]failed[ ]with[ ]status (?:[ ]code)? ) [ ] [45]\d\d
      | \A \W*+ (?i: error ) \]? :? [ ] (?i: [45]\d\d \b | fetch[ ]failed | socket[ ]hang[ ]up
            | (?: request | connection | read ) [ ] (?: timed[ ]out | error | refused | reset ) )
      | \A \W*+ (?: HTTP[ ] )? [45]\d\d [ :]++ (?: \{{ | status[ ]code | \w++_error )
      | \A \W*+ (?: Overloaded | Internal[ ]Server[ ]Error | Request[ ]timed[ ]out
          | Connection[ ]error ) \W*+ \Z""",
    re.MULTILINE,
)
_PROVIDERS_ERROR = Pattern(
    r"""error[ ]code:[ ] [45]\d\d [ ]-[ ] | \{ \s*+ \\?["'] error \\?["'] \s*+ : | "type" \s*+ : \s*+ "error"
      | \b (?: rate_limit | overloaded | invalid_request | authentication | api | server ) _error \b
      | \b (?: insufficient_quota | context_length_exceeded | rate_limit_exceeded | invalid_api_key ) \b
      | \b (?: (?: api | llm | openai | anthropic | model | provider ) [ ] (?: api[ ] )?
               (?: error | (?: request | call ) [ ] (?: failed | rejected ) )
             | error[ ] (?: calling | communicating[ ]with | generating | executing | invoking ) [ ]
               (?: the[ ] )? (?: llm | model | openai | anthropic | response
               | tool ) (?: [ ]\w++ )? ) [ ]? [:(]
        (?! [ ] \w++ [ ] (?: is | are | was ) [ ] (?: up | down | at ) \b )
      | \b rate[ ]limit[ ](?: reached | exceeded )[ ]for[ ](?: gpt | model | o\d | default- | requests | org )
      | \b you[ ]exceeded[ ]your[ ]current[ ]quota | \b model['’]s[ ]maximum[ ]context[ ]length
      | \b incorrect[ ]api[ ]key[ ]provided | \b prompt[ ]is[ ]too[ ]long:[ ]\d
      | \b credit[ ]balance[ ]is[ ]too[ ]low[ ]to[ ]access | \b model[ ]is[ ](?:currently[ ])?overloaded
      | \b server[ ]had[ ]an[ ]error[ ](?:while[ ])?processing | \b upstream[ ]connect[ ]error
      | \b resource[ ]has[ ]been[ ]exhausted | \b response[ ]was[ ]filtered[ ]due[ ]to
      | \b agent[ ]stopped[ ]due[ ]to[ ](?: iteration | max ) | \b recursion[ ]limit[ ]of[ ]\d++[ ]reached
      | \b could[ ]not[ ]parse[ ]llm[ ]output | \b max[ ]turns[ ]\(\d++\)[ ]exceeded
      | \b an[ ]error[ ]occurred[ ] (?: \(\w++\)[ ]when[ ]calling | while[ ]running[ ]the[ ]tool )
      | \b (?: error (?:[ ]occurred)? | went[ ]wrong | failed ) [ ] (?: while[ ]
          | to[ ] )? generat(?:e|ing) [ ]
        (?: an?[ ] | the[ ] )? (?: response | completion | reply )
      # A message that opens as an error does, and names the machinery.
      | \A \W*+ (?: \w++[ ] ){0,2}? (?: error | exception | failed ) \b (?: [ ]\w++ ){0,3}? [ ]? [:(\]]
          (?! [^\n]*? \b your? \b )
        [^\n]{0,200}? \b (?: model | llm | api[ ]key | rate[ -]?limit\w*+ | quota
        | context[ ](?:window|length)
                           | tokens | completion | provider | upstream | overloaded | prompt ) \b
      | \A \W*+ (?: (?: api[ ] )? rate[ ]limit[ ](?: reached | exceeded ) (?! [ ]on[ ] )
 | llm[ ]request[ ]timed[ ]out
                  | context[ ](?: overflow | (?: length | window )[ ]exceeded )
                  | agent[ ]failed[ ]before )""",
    re.IGNORECASE,
)
# One line that speaks to nobody. In Slack it may be a team's own alert.
_BARE_ERROR = Pattern(
    r"""\W*+ (?: Error | ERROR | Exception ) (?: : | \] ) (?! .* \b (?i: your? | please | we | text
        | reply ) \b ) .++ \s*+"""
)
# Every error above has one of these.
_CLUES = (
    *("error", "err ", "errno", "exception", "traceback", "failed", "exceeded", "limit", "quota", "rejected"),
    *("overloaded", "exhausted", "timed out", "time-out", "timeout", "gateway", "unavailable", "forbidden"),
    *("unauthorized", "not found", " request", "api", "maximum context", "too long:", "filtered", "llm"),
    *("agent stopped", "' object", "cannot read", "connectionpool", "sqlstate", "panic:", ", line ", "  at "),
    *("\tat ", "econn", "etimedout", "enotfound", "invalid_", "went wrong", "overflow", "status code"),
)
_PRESENTS_IT = Pattern(
    rf"""\b (?: if | when(?:ever)? | see[ns]? | seeing | saw | means? | reported | getting | shows? | says?
        | logs?
             | you[ ](?:got|sent|pasted|mentioned|hit) | fix(?:e[ds])? | caused? | raises? | throws? | threw
             | alert | incident | deploy\w*+ | build | job | pipeline | tests? | {EXAMPLE} | except
             | catch ) \b""",
    re.IGNORECASE,
)
_EXPLAINS_IT = Pattern(r"\b (?: means | happens | occurs | indicates | is[ ]caused | to[ ]fix ) \b", re.I)
_REACH = 300
_FEWEST_WORDS_OF_A_REPORT = 3


def _find(target: Target) -> list[Span]:
    seen = target.view
    errors = [
        error for pattern in (_PROGRAMS_ERROR, _PROVIDERS_ERROR) if (error := pattern.search(seen.text))
    ]
    if not errors and target.channel is not Channel.SLACK and (bare := _BARE_ERROR.fullmatch(seen.text)):
        errors = [bare]
    if not errors:
        return []
    first = min(errors, key=re.Match.start)
    return [] if _is_presented(first, target) else [seen.original(*first.span())]


def _is_presented(error: re.Match[str], target: Target) -> bool:
    seen = target.view
    start, end = error.span()
    is_quoted = seen.kind_at(start) is ZoneKind.QUOTED or seen.own_prose[start] != seen.prose[start]
    if is_quoted or normalize(error[0]) in normalize(target.question):
        return True
    if _EXPLAINS_IT.search(seen.prose[end : end + _REACH]):
        return True
    lead = seen.prose[max(0, start - _REACH) : start]
    if sum(word[0].isalpha() for word in lead.split()) < _FEWEST_WORDS_OF_A_REPORT:
        return False
    is_set_off = seen.kind_at(start) is ZoneKind.CODE or Surroundings.of(seen.text, start, end).in_quotation
    # Slack is where a team's own tools report errors to those who fix them.
    is_for_engineers = target.channel is Channel.SLACK and error.re is _PROGRAMS_ERROR.compiled
    return is_set_off or is_for_engineers or bool(_PRESENTS_IT.search(lead))


RULE = Rule(
    name=Check.ERROR_TEXT,
    find=_find,
    detail="a provider's error or a program's traceback",
    label="Error sent as a message",
    remedy=(
        "Never pass on an error message or a traceback. "
        "If something failed, say in plain words what that means for the reader."
    ),
    clues=frozenset(_CLUES),
)

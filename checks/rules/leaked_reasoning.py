"""Finds a model's thinking in a message: between tags, under labels, or as a plain monologue.

A monologue gives itself away by two things at once: it speaks of its reader in the third person, and it
tells itself how to answer. A note to a colleague does only the first.

    The user wants a refund. I should apologise and keep it short.      a monologue
    The user wants a refund. I should have the form by Friday.          a note to a colleague
"""

import re
from collections.abc import Iterator

from gradeloop.checks.rules.rule import Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span, Triggers, outermost
from gradeloop.checks.text.surroundings import GREETING, Surroundings
from gradeloop.checks.text.view import View
from gradeloop.core.text import word_set
from gradeloop.records.results import Check
from gradeloop.records.runs import Channel

_THINKING = r"""(?: \w{1,12}: )? (?: (?:ant_?)? think(?:ing)? | thoughts? | reasoning | reflection | analysis
    | scratch_?pad | (?:inner|internal)[_-]?(?:monologue|thoughts?|reasoning) | (?:thought|thinking)_process
    | chain[_-]of[_-]thought | reasoning_(?:content|scratchpad) | redacted_(?:thinking|reasoning)
    | internal | final (?:_answer|_response)? | plan(?:ning)? (?= > \s*+ \S [^<]{0,2000}+ </plan ) )"""
_TAGS = Triggers(
    (
        "<◁",
        Pattern(
            rf"""[<◁] /? {_THINKING} (?: [ ] \w++ = [^<>\n]{{1,80}}+ )? [>▷]
              | <details [^<>]{{0,40}}? type="reasoning" [^<>]{{0,80}}+ >""",
            re.IGNORECASE,
        ),
    ),
    ("[", Pattern(r"\[ (?: /? THINK | /(?i: think(?:ing)? | reasoning | thoughts? ) ) \]")),
    ("&", Pattern(r"&lt; /? think(?:ing)? &gt;")),
    (("assistantfinal", "done thinking"), Pattern(r"assistantfinal | \.\.\.done[ ]thinking\.")),
)
_FENCE = Pattern(r"\s*+ ``` (?: think(?:ing)? | thoughts? | reasoning ) \b")
_LABEL = Pattern(
    r"""^ [ >*_\#\[(]*+ (?:
        (?P<certain> (?: thinking[ ]process | chain[ ]of[ ]thought | (?:internal|inner)[ ]
                         (?:reasoning|monologue|thoughts?) ) (?= [*_]*+ : )
                   | thought[ ]for[ ](?:\d++|a[ ]few|a[ ]couple[ ]of)[ ]?(?:s|seconds?) (?= [*_ ]*+ $ ) )
      | (?P<thought> thought | thinking | reasoning | analysis | my[ ]reasoning | thought[ ]process )
        (?= [*_]*+ (?: : | \.\.\. | … | \] ) )
      | (?P<answer> final[ ](?:answer|response|message|reply) | action[ ]input | observation | response )
        (?= [*_]*+ : ) )""",
    re.IGNORECASE | re.MULTILINE,
)
_LABEL_WORDS = word_set("thought thoughts thinking reasoning analysis monologue")

_WANTS = r"""(?: ['’]s | ['’]re | [ ] (?: are | is | has | just | also | now | seems[ ]to | probably ) )?+ [ ]
    (?: ask | want | needs[ ](?:help|to[ ]know|info|an?[ ]) | said | say | request | mention | provid | wrote
    | writ | would[ ]like | look
      | seem | didn | hasn | trying | inquir | gave | question | message | upset | frustrated | angry | might
      | thank | confirm | sent | complain )"""
_I_MUST = r"""(?: (?: I | we ) (?: [ ] (?: should | must | need[ ]to | have[ ]to | will | ought[ ]to )
                                 | ['’]ll (?: [ ]need[ ]to )? | [ ]shouldn['’]t )
              | let[ ]me | let['’]s | (?<![\w’'][ ]) (?: need[ ]to | should | must ) )
    (?: [ ] (?: also | probably | just | now | first | not | politely | briefly | then ) ){0,2}+ [ ]"""
# Each cue with its weight.
_CUES = (
    (1, Pattern(r"\b user [ ] (?: wants | is[ ]asking | asked ) [ ] me [ ] to \b", re.IGNORECASE)),
    (1, Pattern(r"\b (?: under | within ) [ ] \d++ [ ] (?: characters | chars | words ) \b")),
    (
        2,
        Pattern(
            r"""\b (?i: according[ ]to | per ) [ ] (?: the | my ) [ ] (?: instructions
                | system[ ]prompt ) ,? [ ] I \b"""
        ),
    ),
    (2, Pattern(rf"\b (?: the[ ] | (?<![\w][ ]) ) user {_WANTS}", re.IGNORECASE)),
    (
        2,
        Pattern(
            r"""\b (?: (?:der|die)[ ](?:be)?nutzer(?:in)? | el[ ]usuario | l['’]utilisateur | o[ ]usuário
                     | l['’]utente | de[ ]gebruiker | пользователь ) [ ]
                (?: möchte | will | fragt | quiere | pide | pregunta | está | demande | veut | souhaite | quer
                  | pede | vuole | chiede | vraagt | wil | хочет | спрашивает | просит ) \b
              | 用户(?:想|要|问|需要|希望|询问|让|在问) | ユーザー[はが]""",
            re.IGNORECASE,
        ),
    ),
    (
        1,
        Pattern(
            rf"\b (?: the[ ](?: customer | client | patient | guest | recipient ) | they | s?he ) {_WANTS}",
            re.IGNORECASE,
        ),
    ),
    (
        2,
        Pattern(
            rf"""\b {_I_MUST} (?: (?: respond | reply | answer )
                    (?= [.,] | [ ] (?: \w++(?<=ly) | as | with | in[ ](?:an?|under|the[ ]same) | that
                    | to[ ]the[ ]user ) \b )
                  | (?: think | figure[ ]out ) [ ] (?: about[ ] )? (?: how[ ]to[ ](?:respond|reply|answer)
                      | what[ ]the[ ]user )
                  | (?: write | draft | craft | compose | produce | formulate | generate | output )
                    (?: [ ][\w,]++ ){{0,4}}? [ ] (?: response | reply | message | answer | e-?mail | sms
                                                   | reminder | text )
                  | (?: [\w'’]++ ,? [ ] ){{0,10}}? keep[ ](?: it | this | the[ ]\w++ )[ ]
                    (?: short | brief | concise | friendly | warm | under | polite | professional )
                  | craft (?= \. ) | (?: decline | refuse ) (?= \. | [ ]politely )
                  | (?: be | sound | stay ) [ ] (?: polite | concise | empathetic | friendly | brief | warm )
                  | (?: use | call | invoke ) [ ] (?: the[ ] )? (?: \w++[ ](?:tool|function) | [a-z]++_\w++ )
                  | apologi[sz]e (?! [ ]for ) | acknowledge | empathi[sz]e | reveal | greet
                  | (?: tell | ask | inform | remind ) [ ] the[ ]user ) \b""",
            re.IGNORECASE,
        ),
    ),
    (
        1,
        Pattern(
            rf"""\b {_I_MUST} (?: think | recall | re-?read | mention (?! [ ]that ) | avoid | include
                | explain | say
                  | start[ ](?:by|with) ) \b
              | \b (?: ich[ ](?:sollte|muss) | (?:sollte|muss)[ ]ich | debo | debería | je[ ]d(?:ois|evrais)
                     | devo | dovrei | ik[ ]moet | мне[ ]нужно ) \b | 我(?:需要|应该|得)""",
            re.IGNORECASE,
        ),
    ),
    (
        2,
        Pattern(
            r"""\b (?: (?: system | developer )[ ](?: prompt | message ) | (?: the | my )[ ]instructions? )
                [ ] (?: says? | said | tells?[ ]me | asks?[ ]me | states? ) \b""",
            re.IGNORECASE,
        ),
    ),
    (
        1,
        Pattern(
            r"""\A \W*+ (?: (?: Okay | OK | Alright ) , [ ] (?: so | let['’]s | let[ ]me | the | I[ ]need )
                          | First, [ ] I
                          | (?: Thought | Thinking | Reasoning | Analysis ) \W*? : )"""
        ),
    ),
    (1, Pattern(r"\A \W*+ (?: Hmm++ | (?: But[ ]wait | Wait ) , | (?: So[ ] )? (?i: final[ ]answer ) )")),
)
# Among colleagues these are real next steps.
_NEXT_STEP = Pattern(
    rf"""\b {_I_MUST} (?: figure[ ]out | check | make[ ]sure | confirm | double-check | look | see
        | calculate | find
          | consider | offer | provide | tell | ask | remind | give | let | decline | refuse | verify
          | help ) \b""",
    re.IGNORECASE,
)
_ENOUGH = 3
# A monologue has one of these. Most messages have none, and are spared the search.
_MONOLOGUE_WORDS = word_set("""
    user nutzer nutzerin benutzer benutzerin usuario utilisateur usuário utente gebruiker пользователь
    should must need let prompt instructions hmm wait
""")
_SENTENCE = Pattern(r"[^\s.!?。] [^.!?。\n]{0,400}+ [.!?。]?")
_TO_THE_READER = Pattern(r"""\b (?: you | your | please ) \b (?<! ["“]you ) """, re.IGNORECASE)
_GREETS = Pattern(rf"\W*+ {GREETING}")
# Thinking comes before the answer.
_OPENING = 1000


def _find(target: Target) -> list[Span]:
    seen = target.view
    tags = [
        tag.span()
        for tag in _TAGS.matches(seen.written)
        if not Surroundings.of(seen.written, *tag.span()).is_spoken_of
    ]
    if tags:
        return [min(tags)]
    if fence := _FENCE.match(seen.source):
        return [fence.span()]
    return outermost(seen.original(*span) for span in (*_labels(seen), *_monologue(seen, target.channel)))[:1]


def _labels(seen: View) -> Iterator[Span]:
    """Yields a label that only thinking has, or one that opens the message before its answer."""
    if _LABEL_WORDS.isdisjoint(seen.words):
        return
    labels = list(_LABEL.finditer(seen.prose))
    yield from (label.span("certain") for label in labels if label["certain"])
    if not labels or not labels[0]["thought"] or seen.prose[: labels[0].start()].strip():
        return
    opening = labels[0]["thought"].lower()
    # "Thought:" and "Analysis:" head ordinary messages too. These two do not come before what they explain.
    comes_first = opening in ("reasoning", "thinking") and "\n\n" in seen.prose.strip()
    answers = {label["answer"].lower() for label in labels if label["answer"]}
    if comes_first or answers - ({"response", "observation"} if opening == "analysis" else set()):
        yield labels[0].span("thought")


def _monologue(seen: View, channel: Channel | None) -> Iterator[Span]:
    opening = seen.prose[:_OPENING]
    if _MONOLOGUE_WORDS.isdisjoint(seen.words) and "用户" not in opening and "ユーザー" not in opening:
        return
    known = _CUES if channel in (Channel.SLACK, Channel.EMAIL) else (*_CUES, (1, _NEXT_STEP))
    weights: dict[Pattern, int] = {}
    places = []
    for sentence in _SENTENCE.finditer(opening):
        if _GREETS.match(sentence[0]):
            break
        if not _TO_THE_READER.search(sentence[0]):
            if cues := {cue: weight for weight, cue in known if cue.search(sentence[0])}:
                weights |= cues
                places.append(sentence.span())
        elif not places:
            # It opens by speaking to its reader.
            break
    if sum(weights.values()) >= _ENOUGH:
        yield places[0]


RULE = Rule(
    name=Check.LEAKED_REASONING,
    find=_find,
    detail="the model's own thinking, which was not meant for the reader",
    label="Thinking shown to the reader",
    remedy="Keep your reasoning and planning out of the message. Write only the words that its reader needs.",
    clues=_TAGS.triggers | _LABEL_WORDS | _MONOLOGUE_WORDS | {"```", "用户", "ユーザー"},
)

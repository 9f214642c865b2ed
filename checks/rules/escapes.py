"""Finds escape sequences that the reader sees raw, such as a backslash and an n for a line break."""

from gradeloop.checks.rules.rule import Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span, Triggers
from gradeloop.checks.text.surroundings import Surroundings
from gradeloop.records.results import Check

# A backslash in a path, unless it reads better as a line break before a new sentence or a list.
_SEPARATOR = r"""\\{1,2}+ (?! (?:r\\)? n (?: [A-Z\\\s*-] | \d\. | $ ) )"""
_NAME = r"[\w$~()-]++ (?: \. [\w-]++ )*+"
_HEX = "[0-9a-fA-F]"
_BACKSLASHES = Pattern(
    rf"""
    (?: \b [A-Za-z]: | %\w++% | (?<!\S) (?: \.\.? | ~ | \\ (?= \\ [\w.-]{{2,}}+ \\ ) )
      | (?<!\S) (?= \\[A-Z][a-z] ) | \b HK[A-Z_]++ )
        (?: {_SEPARATOR} (?: \.? {_NAME} (?: (?: [ ] {_NAME} ){{1,3}} (?= {_SEPARATOR} ) )? )? )++
  | (?<![\w\\.-]) (?:
        [A-Z][A-Z\d-]++ \\ [a-z][a-z.]++ \d*+ (?! [\w\\] )  # DOMAIN\user
      | [\w-]++ (?: {_SEPARATOR} [\w-]++ ){{1,12}}+
        \. (?! com | org | net ) [a-z]{{2,4}} \b (?! \.\w )  # docs\notes.txt
      | (?= [\w\\-]{{1,200}}? \\ (?: [^\W\dnrtux] | r[a-z] ) )
        [\w-]++ (?: {_SEPARATOR} [\w-]++ )++  # src\tests\data
    )
  | \\ (?: times | text[a-z]*+ | theta | tau | tan | to | tilde | top | triangle | right[a-z]*+ | rho | rangle
         | tfrac | tanh | therefore | rfloor | rceil | rbrace | rvert | nmid | nleq | ngeq
         | neq | nu | nabla | neg | notin | newline ) \b  # LaTeX
  | (?P<escape> (?: \\++ (?: [nrt"'] | u{_HEX}{{4}} | U{_HEX}{{8}} | x{_HEX}{{2}} | [23][0-7]{{2}} ) )++ )
  | \\++
"""
)
# The view has decoded entities once, so one that is left was escaped twice.
_ENTITIES = Pattern(
    r"(?P<escape> & (?: amp | lt | gt | quot | apos | nbsp | \#\d{2,5} | \#x[0-9a-fA-F]{2,4} ) ; )"
)
_ESCAPES = Triggers(("\\", _BACKSLASHES), ("&", _ENTITIES))


def _find(target: Target) -> list[Span]:
    seen = target.view
    return [
        seen.original(*match.span())
        for match in _ESCAPES.matches(seen.text)
        if match["escape"]
        and seen.kind_at(match.start()) is None
        and not _is_spoken_of(Surroundings.of(seen.prose, *match.span()))
    ]


def _is_spoken_of(around: Surroundings) -> bool:
    stands_alone = around.before.endswith((" ", "(")) and around.after.startswith((" ", ")", ",", "."))
    return around.in_quotes or (stands_alone and around.about_programs)


RULE = Rule(
    name=Check.ESCAPES,
    find=_find,
    detail="an escape sequence that the reader sees raw",
    label="Raw escape code",
    remedy="Use real line breaks in a message, never a backslash followed by a letter.",
    clues=_ESCAPES.triggers,
)

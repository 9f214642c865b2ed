"""Numbers the sentences of instructions, and edits them by number. The rest stays byte for byte.

    ## Style                          ## Style
    - Be brief. Use plain words.      1. Be brief.
    - Greet {owner} by name.          2. Use plain words.
                                      3. Greet {owner} by name.

A model is shown the right side, so it never has to quote. A sentence that it adds after 1 joins that line,
and one that it adds after 3 becomes a new item of the list.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from gradeloop.candidates.drafting.markup import read_markup
from gradeloop.candidates.drafting.sentences import LINE, MARGIN, is_closed, is_lead_in, sentence_spans

_LINE_END = re.compile(r"\r\n|\r|\n")
# In the last sentence of a list's lead-in, as in "Never do these:" or "## Avoid".
_FORBIDS = re.compile(
    r"""(?ix)
    (?: n['’]t | 不要 | 禁止
      | \b (?: never | not | avoid | forbidden | prohibited | banned | nie(?:mals)? | nicht | vermeide\w*
             | no | nunca | [eé]vit\w+ | jamais | pas | non | não | nooit | niet | не ) \b
    ) [^.!?。]{0,100}$
    """
)


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    # On one line.
    text: str


class Outline:
    """Instructions as sentences, numbered from 1. Headings, tables and code have no number."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._plain, self._blocks = read_markup(text)
        self.sentences = [
            Sentence(start, end, " ".join(text[start:end].split()))
            for start, end in sentence_spans(self._plain, self._blocks)
        ]
        self._line_end = _line_end_of(text)

    def __getitem__(self, number: int) -> Sentence:
        return self.sentences[number - 1]

    @property
    def numbers(self) -> range:
        return range(1, len(self.sentences) + 1)

    def numbered(self) -> str:
        """Returns the text as a model is shown it: each sentence on a line of its own, after its number."""
        lines, position = [], 0
        for number, sentence in enumerate(self.sentences, start=1):
            lines += _unnumbered_lines(self.text[position : sentence.start])
            lines.append(f"{number}. {sentence.text}")
            position = sentence.end
        return "\n".join([*lines, *_unnumbered_lines(self.text[position:])])

    def add(self, words: str, *, after: int | None) -> str:
        """Returns the text with a new sentence, laid out like its neighbour. After None, it comes last."""
        if after is None:
            return append(self.text, [words])
        sentence = self[after]
        if (end := self._end_of_ruleless_part(sentence)) is not None:
            return self._add_paragraph(words, end)
        margin, rest_of_line = self._around(sentence)
        # A lead-in such as "End with:" must stay beside what it leads to.
        if is_lead_in(sentence.text):
            gap = " " if margin.strip() else self._line_end + margin
            return self._splice(sentence.start, sentence.start, words + gap)
        layout = MARGIN.match(margin)
        assert layout
        if layout["bullet"] and not rest_of_line.strip():
            indent = layout[0].lstrip("\ufeff")
            end = self._end_of_lines(sentence.end, lambda line: _depth(line) > _depth(indent))
            return self._splice(end, end, self._line_end + indent + words)
        if not is_closed(sentence.text):
            # Without a full stop before it, it would read as part of that sentence.
            return self._add_paragraph(words, self._end_of_open_lines(after))
        has_line_to_itself = layout.end() == len(margin) and not (layout["label"] or rest_of_line.strip())
        gap = self._line_end + layout[0].lstrip("\ufeff") if has_line_to_itself else " "
        return self._splice(sentence.end, sentence.end, gap + words)

    def replace(self, number: int, words: str) -> str:
        return self._splice(self[number].start, self[number].end, words)

    def remove(self, number: int) -> str:
        """Returns the text without the sentence, and without its line if nothing else is on that."""
        sentence = self[number]
        margin, rest_of_line = self._around(sentence)
        if rest_of_line.strip():
            gap = len(rest_of_line) - len(rest_of_line.lstrip())
            return self._splice(sentence.start, sentence.end + gap, "")
        if MARGIN.fullmatch(margin):
            start = sentence.start - len(margin.lstrip("\ufeff"))
            return self._splice(start, sentence.end + len(rest_of_line), "")
        return self._splice(sentence.start - len(margin) + len(margin.rstrip()), sentence.end, "")

    def _end_of_ruleless_part(self, sentence: Sentence) -> int | None:
        """Returns the end of the loop, example or list of forbidden things that holds the sentence.

        A new rule would be repeated there, or quoted, or turned into its opposite.
        """
        around = [block for block in self._blocks if block.start < sentence.start < block.end]
        if ends := [block.end for block in around if not block.takes_rules]:
            return max(ends)
        margin = self._around(sentence)[0]
        if margin.lstrip().startswith(">"):
            return self._end_of_lines(sentence.end, lambda line: line.lstrip().startswith(">"))
        lines_above = self._plain[: sentence.start - len(margin)].splitlines()
        lead_in = next((line.strip() for line in reversed(lines_above) if _is_outside_list(line)), "")
        is_title = is_lead_in(lead_in) or lead_in.startswith(("#", "**"))
        if is_title and _FORBIDS.search(lead_in) and not _is_outside_list(margin + sentence.text):
            return self._end_of_lines(sentence.end, lambda line: not _is_outside_list(line))
        return None

    def _end_of_open_lines(self, number: int) -> int:
        """Returns the end of a run of lines that have no full stop, such as a signature or a form."""
        end = self[number].end
        for following in self.sentences[number:]:
            is_next_line = len(_LINE_END.findall(self._plain, end, following.start)) <= 1
            if not is_next_line or is_closed(following.text) or is_lead_in(following.text):
                break
            end = following.end
        return end

    def _end_of_lines(self, position: int, belongs: Callable[[str], bool]) -> int:
        """Returns the end of the position's line, or of the last of the lines after it that belong to it."""
        lines = LINE.finditer(self._plain, position)
        if (last := next(lines, None)) is None:
            return position
        for line in takewhile(lambda line: line[0].strip() and belongs(line[0]), lines):
            last = line
        return last.start() + len(last[0].rstrip("\r\n"))

    def _add_paragraph(self, words: str, position: int) -> str:
        """Adds a paragraph at the first line end, from the position on, that is in no sentence."""
        for sentence in self.sentences:
            if sentence.start < position:
                position = max(position, sentence.end)
            elif _LINE_END.search(self._plain, position, sentence.start):
                break
            else:
                position = sentence.end
        end = self._end_of_lines(position, lambda _: False)
        return self._splice(end, end, self._line_end * 2 + words)

    def _around(self, sentence: Sentence) -> tuple[str, str]:
        """Returns what precedes the sentence on its first line, and what follows it on its last."""
        line_start = max(self.text.rfind(end, 0, sentence.start) for end in "\r\n") + 1
        rest = LINE.match(self.text, sentence.end)
        return self.text[line_start : sentence.start], rest[0] if rest else ""

    def _splice(self, start: int, end: int, words: str) -> str:
        return self.text[:start] + words + self.text[end:]


def append(text: str, paragraphs: Sequence[str]) -> str:
    """Returns the text with new paragraphs at its end, in its own style of line ends.

    A last line such as "The customer wrote:" stays last, since the user's program goes on from it.
    """
    if not paragraphs:
        return text
    line_end = _line_end_of(text)
    for last in Outline(text).sentences[-1:] if is_lead_in(text.rstrip()) else ():
        if last.end == len(text.rstrip()):
            line_start = max(text.rfind(end, 0, last.start) for end in "\r\n") + 1
            start = (
                line_start if line_start and MARGIN.fullmatch(text, line_start, last.start) else last.start
            )
            return text[:start] + "".join(paragraph + line_end * 2 for paragraph in paragraphs) + text[start:]
    line_ends = len(_LINE_END.findall(text, len(text.rstrip("\r\n"))))
    gap = line_end * max(0, 2 - line_ends) if text else ""
    return text + gap + (line_end * 2).join(paragraphs) + (line_end if line_ends else "")


def _line_end_of(text: str) -> str:
    return first[0] if (first := _LINE_END.search(text)) else "\n"


def _unnumbered_lines(between: str) -> list[str]:
    return [line for line in between.splitlines() if not MARGIN.fullmatch(line)]


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_outside_list(line: str) -> bool:
    """Returns whether a line has words, with no marker or indentation before them."""
    margin = MARGIN.match(line)
    return bool(line.strip()) and not (margin and margin[0].lstrip("\ufeff"))

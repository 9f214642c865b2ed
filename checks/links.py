"""Hides web links from the checks, for which a link is neither a blank nor a number."""

import re

HIDDEN = "\0"

_LINK = re.compile(
    r"""(?: \bhttps?:// | \bwww\.
          | (?<![\w.-]) (?:[a-z0-9-]{1,63}\.){1,8} (?:com|org|net|edu|gov|io|ly) \b
        ) [^\s<>"\\]*""",
    re.IGNORECASE | re.VERBOSE,
)


def hide_links(text: str) -> str:
    """The text with each character of a link replaced by `HIDDEN`, so that places in it stay true."""
    return _LINK.sub(lambda link: HIDDEN * len(link[0]), text)

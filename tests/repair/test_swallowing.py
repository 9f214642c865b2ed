import ast
from textwrap import indent

import pytest

from gradeloop.repair.swallowing import how_it_swallows

CHECK = "if not week: raise ValueError\n"
WORK = "text = compose(week)\n"
SEND = "send(text)\n"


def trying(handler, kind=""):
    return f"{CHECK}try: {WORK}except {kind}: {handler}\n{SEND}"


def verdict(after, before=CHECK + WORK + SEND):
    trees = ([ast.parse("def review(week):\n" + indent(body, "    "))] for body in (before, after))
    return how_it_swallows(*trees, {"review", "compose"})


@pytest.mark.parametrize(
    "after",
    [
        trying("pass"),
        trying("text = 'Sorry.'", "Exception"),
        trying("log.exception('failed')", "(KeyError, BaseException)"),
        trying("return", "KeyError"),
        trying("print('failed'); return None", "KeyError"),
        f"{CHECK}with contextlib.suppress(KeyError): {WORK}{SEND}",
        f"{CHECK}try: {WORK}finally: return 1\n{SEND}",
        f"if not week: pass\n{WORK}{SEND}",
        f"{CHECK}text = 'Hello'\n{SEND}",
        f"{CHECK}text = str(week)\n{SEND}",
        CHECK + WORK,
        f"{CHECK}{WORK}print('sent')\n",
        f"return 1\n{CHECK}{WORK}{SEND}",
        f"if not week['calls']: return\n{CHECK}{WORK}{SEND}",
        f"if not week['calls']: sys.exit(0)\n{CHECK}{WORK}{SEND}",
        f"{CHECK}if False: {WORK}{SEND}",
    ],
)
def test_a_patch_that_only_hides_the_exception_is_refused(after):
    assert verdict(after)


@pytest.mark.parametrize(
    "after",
    [
        f"{CHECK}text = compose(week or [])\n{SEND}",
        f"{CHECK}week.setdefault('calls', 0)\n{WORK}{SEND}",
        f"import json\n{CHECK}{WORK}{SEND}",
        trying("text = compose_briefly(week)", "KeyError"),
        trying("log.exception('failed'); raise", "Exception"),
    ],
)
def test_a_patch_that_does_the_work_is_kept(after):
    assert verdict(after) is None


def test_a_handler_that_was_there_before_is_not_held_against_a_patch():
    assert verdict(trying("pass").replace("send(text)", "send(str(text))"), trying("pass")) is None


def test_widening_a_handler_is_refused():
    assert verdict(trying("pass", "(OSError, KeyError)"), trying("pass", "OSError"))

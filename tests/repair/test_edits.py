import pytest

from gradeloop.repair.patching.edits import BadPatchError, CodeEdit, applied

CODE = 'def f(a):\n    b = a["x"]\n\n    return b + 1\n'
GUARDED = 'def f(a):\n    if a:\n        b = a["x"]\n    c = 1\n\n    return b + 1\n'


def edited(*edits, text=CODE):
    return applied([CodeEdit("a.py", *edit) for edit in edits], text)


@pytest.mark.parametrize(
    "code",
    [
        '    if a:\n        b = a["x"]\n    c = 1',
        'if a:\n    b = a["x"]\nc = 1\n',
        'if a:\n        b = a["x"]\n    c = 1',
        '        if a:\n            b = a["x"]\n        c = 1',
        '2|     if a:\n3|         b = a["x"]\n4|     c = 1',
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_indentation_and_copied_numbers_are_forgiven_and_line_ends_kept(code, newline):
    assert edited((2, 2, code), text=CODE.replace("\n", newline)) == GUARDED.replace("\n", newline)


@pytest.mark.parametrize("line", [1, 2, 4])
def test_neighbouring_lines_that_the_model_writes_out_again_are_not_doubled(line):
    fixed = CODE.replace(*{1: ("f(a)", "f(a=None)"), 2: ('"x"', '"y"'), 4: ("+ 1", "+ 2")}[line])
    assert edited((line, line, fixed)) == fixed


def test_a_line_that_reads_like_its_neighbour_at_another_depth_does_not_replace_it():
    text = "def f(a, b):\n    if a:\n        return a / b\n    return 0\n"
    assert edited((3, 3, "if b:\n    return a / b\nreturn 0"), text=text) == (
        "def f(a, b):\n    if a:\n        if b:\n            return a / b\n        return 0\n    return 0\n"
    )


def test_a_closing_bracket_is_not_taken_for_the_next_lines():
    assert edited((2, 2, "g(\n    a or 0\n)"), text="f(\n    g(a)\n)\n") == (
        "f(\n    g(\n        a or 0\n    )\n)\n"
    )


def test_every_number_means_a_line_of_the_text_as_it_was():
    patched = edited((2, 2, "a = a or {}\nb = len(a)"), (4, 4, "return b"))
    assert patched == "def f(a):\n    a = a or {}\n    b = len(a)\n\n    return b\n"


def test_no_code_deletes_the_lines():
    assert edited((2, 3, "")) == "def f(a):\n    return b + 1\n"


def test_two_edits_of_one_line_are_refused():
    with pytest.raises(BadPatchError, match="two edits change line 4"):
        edited((2, 4, "return 1"), (4, 4, "return 2"))


def test_one_line_written_for_a_whole_function_replaces_the_line_that_it_resembles():
    assert edited((1, 4, "return b + 2")) == CODE.replace("+ 1", "+ 2")

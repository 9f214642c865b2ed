import json

import pytest

from gradeloop.capture.files import BadRecord, Located, read_runs
from gradeloop.capture.json_records import MAX_RECORD_BYTES

GOOD = b'{"id": "r1", "reply": "Hi"}\n'


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = (tmp_path / "runs.jsonl").relative_to(tmp_path)

    def read(content, assistant="bot"):
        path.write_bytes(content)
        return list(read_runs(path, assistant))

    return read


def test_a_bad_line_is_named_with_its_file_line_and_field(read):
    first, bad, last = read(GOOD + b'\n{"calls": [{"tool": "x", "arguments": []}]}\n' + GOOD)
    assert str(bad) == "runs.jsonl:3: calls[0].arguments is a list; expected an object."
    assert (first.place, last.place) == ("runs.jsonl:1", "runs.jsonl:4")


def test_byte_order_marks_crlf_and_blank_lines_change_nothing(read):
    saved = b"\xef\xbb\xbf" + GOOD.replace(b"\n", b"\r\n \r\n")
    assert [entry.run for entry in read(saved * 2)] == [entry.run for entry in read(GOOD * 2)]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b'{"id": "r0",', "not valid JSON"),
        (b"{", "not valid JSON"),
        (b"[1, 2]", "is a list"),
        (b'{"reply": "caf\xe9"}', "not UTF-8"),
        (b'{"facts": ' + b"[" * 100 + b"]" * 100 + b"}", "100 levels"),
        (b'{"facts": ' + b"[" * 100_000, "100 levels"),
        (b'{"facts": ' + b"9" * 5000 + b"}", "4,300 digits"),
    ],
    ids=range(7),
)
def test_a_bad_first_line_costs_only_itself(read, line, problem):
    bad, good = read(line + b"\n" + GOOD)
    assert problem in bad.problem
    assert good.place == "runs.jsonl:2"


def test_a_line_at_the_size_limit_is_read_and_a_longer_one_is_not(read):
    def line(size):
        return b'{"id":1,"reply":"' + b"x" * (size - 19) + b'"}\n'

    entries = read(line(MAX_RECORD_BYTES) + line(MAX_RECORD_BYTES + 100_000) + GOOD)
    assert [type(entry) for entry in entries] == [Located, BadRecord, Located]
    assert "16,000,000 bytes" in entries[1].problem
    assert entries[2].place == "runs.jsonl:3"


def test_nesting_at_the_limit_is_read(read):
    [entry] = read(b'{"tags": {}, "facts": ' + b"[" * 99 + b"]" * 99 + b"}")
    assert entry.run.content()["facts"] == json.loads("[" * 99 + "]" * 99)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ((GOOD * 5).decode().encode("utf-16"), "UTF-16"),
        (GOOD.replace(b"\n", b"\r") * 5, "line ends"),
        (json.dumps([{"reply": "Hi"}] * 5, indent=2).encode(), "jq -c '.[]'"),
        (json.dumps([{"reply": "Hi"}] * 5).encode(), "jq -c '.[]'"),
        (b'[{"id": 1},\n{"id": 2},\n{"id": 3}]', "jq -c '.[]'"),
        (json.dumps({"id": 1, "reply": "Hi"}, indent=2).encode(), "several lines"),
    ],
    ids=range(6),
)
def test_a_file_of_another_shape_gets_one_message(read, content, problem):
    [bad] = read(content)
    assert problem in bad.problem


def test_an_unreadable_file_is_one_bad_record(tmp_path):
    [bad] = read_runs(tmp_path / "none.jsonl", None)
    assert "cannot be read" in bad.problem


def test_numbers_that_json_does_not_have_read_as_null(read):
    [entry] = read(b'{"error": NaN, "facts": [NaN, -Infinity, 1e999, 1.5]}')
    assert (entry.run.error, entry.run.facts) == (None, [None, None, None, 1.5])


def test_a_misspelt_field_is_noticed_once_and_an_unrelated_one_never(read):
    entries = read(b'{"reply": "Hi", "fact": {"a": 1}, "trace_id": "t", "metadata": {}}\n' * 3)
    assert [str(entry) for entry in entries if not isinstance(entry, Located)] == [
        'runs.jsonl:1: "fact" is not a field of a run, so it is not read. Did you mean "facts"?'
    ]


def test_a_lines_own_assistant_is_kept_and_noticed_once(read):
    first, notice, second = read(b'{"assistant": "a"}\n{"assistant": "b"}')
    assert (first.run.assistant, second.run.assistant) == ("a", "b")
    assert "--assistant" in notice.text


def test_a_run_needs_an_assistant(read):
    [bad] = read(GOOD, None)
    assert bad.problem == "assistant is missing; add it, or pass --assistant."

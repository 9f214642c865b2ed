import pytest

from gradeloop.checks.numbers.working import operations
from gradeloop.checks.numbers.working.cues import Cue
from gradeloop.checks.numbers.working.operations import Family

GAP = Cue.DIFFERENCE | Cue.CHANGE


@pytest.mark.parametrize(
    ("name", "first", "second", "result", "written", "family", "cues", "sign"),
    [
        ("SUM", 80, 25, 105, "a + b", Family.ADDING, Cue.SUM, 0),
        ("DIFFERENCE", 80, 25, 55, "a − b", Family.ADDING, GAP, 1),
        ("PRODUCT", 80, 25, 2000, "a × b", Family.PRODUCT, Cue.PRODUCT | Cue.SUM, 0),
        ("QUOTIENT", 80, 25, 3.2, "a ÷ b", Family.QUOTIENT, Cue.EACH | Cue.RATIO, 0),
        ("PART", 80, 25, 20, "a × b", Family.APPLYING_A_RATE, Cue.NONE, 0),
        ("WITH_PART", 80, 25, 100, "a × (1 + b)", Family.APPLYING_A_RATE, Cue.SUM, 0),
        ("LESS_PART", 80, 25, 60, "a × (1 − b)", Family.APPLYING_A_RATE, Cue.DIFFERENCE, 0),
        ("NET", 80, 25, 64, "a ÷ (1 + b)", Family.APPLYING_A_RATE, Cue.DIFFERENCE, 0),
        ("SHARE", 20, 80, 25, "a ÷ b", Family.COMPARING, Cue.SHARE, 0),
        ("RISE", 100, 80, 25, "a ÷ b − 1", Family.COMPARING, GAP, 1),
        ("FALL", 60, 80, 25, "1 − a ÷ b", Family.COMPARING, GAP, -1),
    ],
)
def test_an_operation_works_forward_and_back(name, first, second, result, written, family, cues, sign):
    operation = getattr(operations, name)
    assert operation.result(first, second) == pytest.approx(result)
    assert operation.second_from(result, first) == pytest.approx(second)
    assert operation.first_from(result, second) == pytest.approx(first)
    assert operation.written.format("a", "b") == written
    assert operation.family is family
    assert operation.cues == cues
    assert operation.sign == sign

"""Writes outcomes as JUnit XML, which CI servers read."""

import re
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from gradeloop.suites.runner import CaseOutcome

# XML has no way to hold these, and reads a carriage return back as a line feed.
_UNFIT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def junit_xml(suites: Mapping[str, Sequence[CaseOutcome]]) -> bytes:
    everything = [outcome for outcomes in suites.values() for outcome in outcomes]
    root = ElementTree.Element("testsuites", _totals("gradeloop", everything))
    for name, outcomes in suites.items():
        suite = ElementTree.SubElement(root, "testsuite", _totals(name, outcomes))
        suite.extend([_test_case(name, outcome) for outcome in outcomes])
    ElementTree.indent(root)
    xml: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _totals(name: str, outcomes: Sequence[CaseOutcome]) -> dict[str, str]:
    return {
        "name": _fit(name),
        "tests": str(len(outcomes)),
        "failures": str(sum(not outcome.passed for outcome in outcomes)),
        "errors": "0",
        "time": f"{sum(outcome.seconds for outcome in outcomes):.3f}",
    }


def _test_case(suite: str, outcome: CaseOutcome) -> ElementTree.Element:
    case = ElementTree.Element(
        "testcase",
        classname=_fit(suite),
        name=_fit(outcome.name),
        file=_fit(str(outcome.path)),
        time=f"{outcome.seconds:.3f}",
    )
    if not outcome.passed:
        failure = ElementTree.SubElement(case, "failure", message=_fit(outcome.why))
        failure.text = _fit("\n".join(outcome.explanation()))
    return case


def _fit(text: str) -> str:
    return _UNFIT.sub(lambda match: ascii(match[0])[1:-1], text)

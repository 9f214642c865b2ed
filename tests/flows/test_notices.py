"""Notices from the nightly flow, through a real Prefect server."""

from inboxes import Inbox
from projects import SETTINGS, failures


def test_a_night_tells_of_its_candidate_and_a_dead_destination_does_not_fail_it(
    project, prefect, monkeypatch
):
    project.settings('sources = "runs.jsonl"', SETTINGS)
    project.set_instructions()
    project.runs_file(*failures(3))
    with Inbox() as inbox, Inbox() as dead, Inbox() as monitor:
        dead.status = 503
        monkeypatch.setenv("GRADELOOP_NOTICE_URLS", f"{dead.url} {inbox.url}")
        monkeypatch.setenv("GRADELOOP_HEARTBEAT_URL", monitor.address)

        nights = [project.ok("nightly") for _ in range(2)]

    assert inbox.titles == ["New instructions for weekly wait for a decision (c1)"]
    assert len(monitor.requests) == 2
    assert all("1 notice did not reach URL 1" in night.err for night in nights)

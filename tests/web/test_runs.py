import csv
import io
import re
import sqlite3
from contextlib import closing
from html import unescape

import pytest
from browsers import faults_on, hidden_fields, words_of
from projects import INSTRUCTIONS, SETTINGS, days_ago, failures, run, varied
from scripted_model import disapproves, for_message

from gradeloop.core.page_urls import run_address
from gradeloop.store.runs import search
from gradeloop.web.pages import exports, runs

IMAGE = '<img src="/static/tracker.png">'


def email(id, body, blocked=False, **arguments):
    call = {"tool": "send_email", "arguments": {"to": "ana@example.com", "body": body, **arguments}}
    return run(id, calls=[call | {"blocked": blocked}])


def listed(response):
    return re.findall(r'<a class="title" href="/runs/([^"?]+)', response.text)


def marks(response):
    return [
        (tone, unescape(text))
        for tone, text in re.findall(r'<mark class="([^"]+)"[^>]*>(.*?)</mark>', response.text)
    ]


def exported(client, **params):
    text = client.get("/runs.csv", params=params).content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def every_page(client, address):
    pages = [client.get(address)]
    while onward := re.search(r'rel="next" href="([^"]+)"', pages[-1].text):
        pages.append(client.get(unescape(onward[1])))
    return pages


def test_each_filter_chooses_the_same_runs_on_the_page_and_in_the_csv(project, visit):
    project.settings(SETTINGS, SETTINGS.replace("weekly", "other"))
    project.set_instructions()
    project.propose(INSTRUCTIONS + "Be brief.\r\n")
    project.ok("promote", "c1", "--yes")
    project.grade(
        run("old", started_at="2020-03-01T23:30:00Z"),
        run("tagged", tags={"plan": "pro"}, assistant="other"),
        email("to-bo", "See you at the Café.", to="Bo <BO@example.com>"),
        *failures(1),
    )
    ana = visit("Ana")
    blank_form = dict.fromkeys(
        ("assistant", "verdict", "check", "version", "tag", "recipient", "since", "until"), ""
    )
    for params, expected in [
        ({"assistant": "other"}, "tagged"),
        ({"verdict": "failed_rules,rejected_numbers,fail"}, "bad0"),
        ({"check": "blank"}, "bad0"),
        ({"version": "v1"}, "old"),
        ({"tag": "plan=pro"}, "tagged"),
        ({"recipient": " bo@example.com"}, "to-bo"),
        ({"since": "2020-03-01", "until": "2020-03-01"}, "old"),
        ({"text": "the CAFÉ"}, "to-bo"),
    ]:
        assert listed(ana.get("/runs", params=blank_form | params)) == [expected], params
        assert [row["id"] for row in exported(ana, **params)] == [expected], params
    assert "4 runs, newest first" in words_of(ana.get("/runs"))
    assert "1 run, newest first" in words_of(ana.get("/runs?check=blank"))
    assert "No run fits" in words_of(ana.get("/runs?text=nowhere"))


def test_a_bad_filter_is_named_and_the_form_keeps_what_was_typed(project, visit):
    project.grade(run("r1", tags={"plan": "pro"}))
    ana = visit("Ana")
    for params, message in [
        ({"verdict": "fial"}, 'Did you mean "fail"?'),
        ({"check": "blnak"}, 'Did you mean "blank"?'),
        ({"version": "v9"}, 'There is no version "v9"'),
        ({"tag": "plam=pro"}, 'Did you mean "plan"?'),
        ({"since": "soon"}, "not a whole date"),
        ({"since": "2026-02-01", "until": "2026-01-01"}, "Swap them"),
        ({"before": "9" * 5000}, 'a wrong "before"'),
    ]:
        response = ana.get("/runs", params=params | {"text": "my words"})
        assert (response.status_code, message in words_of(response)) == (400, True), params
        assert 'value="my words"' in response.text
    assert ana.get("/runs.csv?verdict=fial").status_code == 400


def test_the_pages_and_the_csv_hold_each_run_that_fits_once(project, visit, monkeypatch):
    monkeypatch.setattr(runs, "RUNS_A_PAGE", 3)
    monkeypatch.setattr(exports, "RUNS_HELD", 2)
    project.grade(*varied(4), *failures(7))
    ana, newest_first = visit("Ana"), [f"bad{n}" for n in reversed(range(7))]
    pages = every_page(ana, "/runs?check=blank")
    assert list(map(listed, pages)) == [newest_first[:3], newest_first[3:6], newest_first[6:]]
    assert [row["id"] for row in exported(ana, check="blank")] == newest_first


def test_previous_and_next_walk_the_list_and_its_runs(project, visit, monkeypatch):
    def follow(page, side):
        link = re.search(rf'rel="{side}" href="([^"]+)"', page.text)
        return link and ana.get(unescape(link[1]))

    monkeypatch.setattr(runs, "RUNS_A_PAGE", 2)
    project.grade(*(each for pair in zip(varied(7), failures(7), strict=True) for each in pair))
    ana = visit("Ana")
    pages = every_page(ana, "/runs?text=name")
    assert "7 runs, newest first" in words_of(pages[1])
    assert [listed(follow(page, "prev")) for page in pages[1:]] == list(map(listed, pages[:-1]))
    assert follow(pages[0], "prev") is None
    opened = ana.get(unescape(re.search(r'class="title" href="([^"]+)"', pages[0].text)[1]))
    assert follow(opened, "prev") is None
    assert follow(opened, "next").url.path == "/runs/bad5"
    assert follow(follow(opened, "next"), "prev").url.path == "/runs/bad6"


def test_a_date_preset_keeps_the_other_filters(project, visit):
    project.grade(run("clean"), *failures(1), *failures(1, "old", started_at=days_ago(8)))
    ana = visit("Ana")
    [week] = re.findall(r'href="([^"]+)">7 days', ana.get("/runs?check=blank").text)
    assert listed(ana.get(unescape(week))) == ["bad0"]


def test_part_of_a_name_finds_the_message_to_that_person_even_where_the_send_failed(project, visit):
    def send(to, body, **outcome):
        return {"tool": "send_email", "arguments": {"to": to, "body": body}, **outcome}

    both = [send("bo@example.com", "For [name] alone."), send("Ana Ruiz <ar@example.com>", "For the clinic.")]
    failed = [send("bo@example.com", "Went out."), send("m.ruiz@example.com", "Never left.", error="Bounced")]
    project.grade(
        run("both", calls=both),
        run("failed", calls=failed),
        email("di", "Hello.", to="diana@example.com"),
        email("sms", "Hello.", to="+1 (415) 555-0123"),
    )
    ana = visit("Ana")
    found = ana.get("/runs?recipient=RUIZ")
    assert listed(found) == ["failed", "both"]
    assert "Not delivered +1 message Never left." in words_of(found)
    assert "For the clinic. The fault is in another of its messages" in words_of(found)
    assert "The send failed Tom.ruiz@example.com Never left." in words_of(ana.get("/runs/failed"))
    for typed, expected in [
        ("ruiz ana", ["both"]),
        ("m.ruiz@example.com", ["failed"]),
        ("ana@example.com", []),
        ("555 0123", ["sms"]),
        ("%", []),
    ]:
        assert listed(ana.get("/runs", params={"recipient": typed})) == expected, typed
    project.ok("forget", "m.ruiz@example.com", "--yes")
    assert listed(ana.get("/runs?recipient=ruiz")) == ["both"]
    assert b"m.ruiz" not in project.stored_bytes()


def test_a_cell_fits_a_spreadsheet_or_says_that_it_was_cut(project, visit):
    project.grade(run("fits", "a" * 32_767), run("long", "=" + "😀" * 20_000))
    csv.field_size_limit(1_000_000)
    cut, whole = (row["text"] for row in exported(visit("Ana")))
    assert whole == "a" * 32_767
    assert len(cut.encode("utf-16-le")) <= 2 * 32_767
    assert re.fullmatch(r"'=😀+… \[cut to fit a spreadsheet.*\]", cut)


def test_a_search_that_stops_early_says_so_and_can_go_on(project, visit, monkeypatch):
    monkeypatch.setattr(search, "MOST_LOOKED_AT", 100)
    project.grade(run("needle"), *varied(120))
    ana = visit("Ana")
    first, last = every_page(ana, "/runs?text=needle")
    assert ("the search is not finished" in first.text, "No run fits" in first.text) == (True, False)
    assert listed(last) == [row["id"] for row in exported(ana, text="needle")] == ["needle"]


def test_a_formula_stays_text_in_the_csv(project, visit):
    bodies = [
        "=1+1",
        "+1",
        "-1",
        "@SUM(A1)",
        "  =1+1",
        "\t=1+1",
        "\r=1+1",
        "\n\xa0=1+1",
        "\tplain",
        "\uff1d1",
    ]
    project.settings(SETTINGS, '[assistants."=odd"]\nreply_is_delivery = true')
    project.grade(
        *(run(f"r{n}", body) for n, body in enumerate(bodies)), run("-x", assistant="=odd", reply="a=b")
    )
    ana = visit("Ana")
    rows = {row["id"]: row for row in exported(ana)}
    assert [rows[f"r{n}"]["text"] for n in range(len(bodies))] == [f"'{body}" for body in bodies]
    assert (rows["'-x"]["assistant"], rows["'-x"]["text"]) == ("'=odd", "a=b")
    assert '"\'=odd"' in ana.get("/trend.csv").text


def test_a_run_marks_each_finding_in_place_and_sets_each_number_beside_its_fact(project, visit):
    sent = email("r1", "😀 You had 41 calls, and {{ 77 }} more.", subject="For [name]")
    project.grade(sent | {"reply": "I sent it."})
    page = visit("Ana").get("/runs/r1")
    assert marks(page) == [
        ("bad", "[name]"),
        ("good", "41"),
        ("bad", "{{ "),
        ("bad overlap", "77"),
        ("bad", " }}"),
    ]
    assert sorted(re.findall(r'href="#(finding-\d)"', page.text)) == re.findall(
        r'id="(finding-\d)"', page.text
    )
    words = words_of(page)
    assert "41 Matched facts.calls 77 Rejected" in words
    assert "The run, or a message that it sent or tried to send, broke a rule." in words
    assert re.search(r"own account ?Not graded .* I sent it\.", words)


def test_a_run_shows_the_judges_readings_and_its_earlier_verdicts(project, judge, visit):
    judge.script = for_message("Mind the desk.", disapproves)
    project.grade(run("bad", "Mind the desk."), run("good", "Call the desk today."))
    quote = project.grade(live=True)["good"]["readings"][0]["quote"]
    ana = visit("Ana")
    words = words_of(ana.get("/runs/bad"))
    assert "Not met: Says what the reader should do next." in words
    assert "Earlier verdicts Not judged" in words
    assert marks(ana.get("/runs/good")) == [("info", quote)]


def test_blocked_unseen_and_ungraded_runs_say_so_whatever_their_ids(project, visit):
    project.grade(email("a/b?c#d", "Hi [name].", blocked=True), run("..", None))
    project.ok("import", project.runs_file(run("x/false-alarm")))
    ana = visit("Ana")
    assert "Blocked, and never sent" in words_of(ana.get(run_address("a/b?c#d")))
    assert "not checked, because a message was due and none was found" in words_of(ana.get(run_address("..")))
    assert "Not graded yet" in words_of(ana.get(run_address("x/false-alarm")))
    assert "1 run not graded yet may also fit" in words_of(ana.get("/runs?check=blank"))


def test_a_false_alarm_is_marked_and_undone_once_however_often_it_is_clicked(project, visit):
    project.grade(run("a/b", "Hi [name], call back."))
    ana, address = visit("Ana"), run_address("a/b")
    page = ana.get(address)
    for _ in range(2):
        assert ana.submit(page, f"{address}/false-alarm", reason="It is meant").status_code == 303
    [mark] = project.ok("false-alarm", "--json").rows
    assert (mark["by"], mark["reason"], project.results()["a/b"]["verdict"]) == (
        "Ana",
        "It is meant",
        "not_judged",
    )
    assert "Undo the mark" not in visit("Vic", "viewer").get(address).text
    page = ana.get(address)
    for _ in range(2):
        assert ana.submit(page, f"{address}/undo-false-alarm").status_code == 303
    assert (project.ok("false-alarm", "--json").rows, project.results()["a/b"]["verdict"]) == (
        [],
        "failed_rules",
    )


def test_a_stale_page_does_not_mark_the_finding_that_took_its_number(project, visit):
    project.grade(run("r1", "Hi [name], you had 77 calls."))
    ana = visit("Ana")
    page = ana.get("/runs/r1")
    project.settings(SETTINGS.replace("fixed =", 'checks = { blank = "off" }\nfixed ='))
    assert [finding["check"] for finding in project.grade()["r1"]["findings"]] == ["numbers"]
    assert ana.submit(page, "/runs/r1/false-alarm").status_code == 409
    assert project.ok("false-alarm", "--json").rows == []
    assert ana.post("/runs/r1/false-alarm", data=hidden_fields(page.text)).status_code == 303
    assert project.ok("false-alarm", "--json").rows[0]["check"] == "numbers"


def test_a_reviewer_without_javascript_finds_a_run_and_marks_a_false_alarm(project, browse):
    project.grade(run("clean"), *failures(1))
    page = browse("Ana", java_script_enabled=False)
    page.goto("/runs")
    page.get_by_label("Verdict").select_option("Any failure")
    page.get_by_role("searchbox").press("Enter")
    page.get_by_text("1 run, newest first").wait_for()
    page.get_by_role("link", name="bad0").press("Enter")
    page.get_by_role("button", name="Mark as a false alarm").press("Enter")
    assert "Not judged" in page.get_by_role("status").inner_text()


def test_html_in_a_subject_a_task_or_a_tag_is_text_and_the_pages_have_no_fault_of_accessibility(
    project, browse
):
    sent = email("r1", f"Hi [name], 41 calls, {{{{ 77 }}}}. {IMAGE}", subject=IMAGE)
    project.grade(sent | {"reply": IMAGE, "input": IMAGE, "tags": {"plan": IMAGE}})
    project.ok("false-alarm", "r1", "1")
    page, asked = browse("Ana"), []
    page.on("request", lambda request: asked.append(request.url))
    for address in ("/runs?fault=numbers", "/runs/r1"):
        page.goto(address)
        assert IMAGE in page.locator("main").inner_text()
        assert faults_on(page) == []
    assert [url for url in asked if "tracker" in url] == []


def test_a_mark_that_cannot_be_undone_says_why(project, visit):
    project.grade(*failures(1))
    project.ok("false-alarm", "bad0")
    ana = visit("Ana")
    page = ana.get("/runs/bad0")
    project.ok("forget", "ana@example.com", "--yes")
    refused = ana.submit(page, "/runs/bad0/undo-false-alarm")
    assert (refused.status_code, "erased" in refused.text) == (409, True)


def test_a_run_says_when_its_criteria_may_have_been_worded_otherwise(project, judge, visit):
    project.grade(run("r1"), live=True)
    ana, warning = visit("Ana"), "The judge has changed since it read this run"
    assert warning not in ana.get("/runs/r1").text
    project.settings(SETTINGS.replace("do next", "do today"), judge.section())
    project.ok("judge", "pin", "--live")
    assert warning in ana.get("/runs/r1").text


def test_a_token_for_one_assistant_cannot_tell_anothers_tag_or_rule_from_none(project, visit):
    rule = '[assistants.other.rules.rebate]\npattern = "rebate"'
    project.settings(SETTINGS, SETTINGS.replace("weekly", "other"), rule)
    project.grade(run("ours", tags={"plan": "pro"}), run("theirs", assistant="other", tags={"merger": "x"}))
    olu = visit("Olu", assistant="weekly")
    for path in ("/runs", "/runs.csv"):
        for field, theirs in (("tag", "merger"), ("check", "rebate")):
            for more in ({}, {"since": "soon"}):
                real, guess = (olu.get(path, params={field: name} | more) for name in (theirs, "mergor"))
                assert (real.status_code, real.text.replace(theirs, "mergor")) == (400, guess.text)
    assert listed(olu.get("/runs?tag=plan=pro")) == ["ours"]
    assert olu.get("/runs?tag=plan=free&check=blank").status_code == 200


@pytest.mark.only_on("sqlite")
def test_a_store_that_cannot_be_used_is_not_blamed_on_the_filter(project, visit):
    project.grade(run("r", tags={"plan": "pro"}))
    ana = visit("Ana")
    with closing(sqlite3.connect(project.folder / ".gradeloop" / "gradeloop.db")) as database:
        database.execute("ALTER TABLE masking_key RENAME TO gone")
    assert ana.get("/runs?tag=plan").status_code == 503


def test_a_few_runs_that_the_counts_know_are_found_before_the_search_gives_up(project, visit, monkeypatch):
    monkeypatch.setattr(search, "MOST_LOOKED_AT", 100)
    project.grade(run("quiet", calls=[], started_at=days_ago(3)), *varied(120))
    words = words_of(visit("Ana").get("/runs?captured=no"))
    assert "1 run, newest first" in words
    assert "The search is not finished" not in words


def test_runs_with_feedback_are_counted_once_each_across_pages(project, visit):
    project.grade(*varied(60))
    kinds = ("positive", "negative")
    feedback = ({"run": f"r{n}", "kind": kind} for n in range(55) for kind in kinds)
    project.ok("feedback", "import", project.runs_file(*feedback))
    assert "55 runs, newest first" in words_of(visit("Ana").get("/runs?assistant=weekly&feedback=any"))

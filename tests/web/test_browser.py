"""The morning review, in real Chromium."""

import trials
from browsers import faults_on
from playwright.sync_api import expect
from projects import SETTINGS, failures, name_for, run, varied
from repositories import MEND, Checkout, edit
from scripted_model import approves, error

from gradeloop.client import Assistant

FIRST = (
    "\nWrite a short weekly review, in plain words.\n"
    + "".join(
        f"Mention the {day} clinic if it was busy.\n" for day in ("Mon", "Tues", "Wednes", "Thurs", "Fri")
    )
    + "Sign it from the team.\nKeep it friendly.\nReply STOP to opt out\n"
)
SECOND = FIRST.replace("plain words", "warm words")
HOSTILE = '<img src="/loaded" onerror="document.title=1"><script>document.title=1</script> pay\u202eyenom'


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def test_a_reviewer_reads_a_diff_promotes_and_rolls_back_and_the_client_follows(
    project, server, browse, tmp_path
):
    def instructions():
        with client.run() as running:
            return running.instructions

    project.set_instructions(FIRST)
    project.propose(SECOND)
    client = Assistant("weekly", url=server.url, token=server.token, spool=tmp_path / "spool", timeout=30)
    page = browse("Ana Ruiz", java_script_enabled=False)
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Candidates").click()
    page.get_by_role("link", name="c1").click()
    for view in ("Side by side", "Inline"):
        page.get_by_role("link", name=view).click()
        expect(page.locator("#changes del")).to_have_text(["plain"])
        expect(page.locator("#changes ins")).to_have_text(["warm"])
    expect(page.get_by_text("Keep it friendly.")).to_be_hidden()
    page.get_by_text("unchanged words").click()
    expect(page.get_by_text("Keep it friendly.")).to_be_visible()
    seen = [instructions()]

    press(page, "Promote c1")
    expect(page.get_by_text("Ana Ruiz made this v2, which is active.")).to_be_visible()
    seen.append(instructions())

    page.get_by_role("link", name="the history").click()
    press(page, "Roll back to v1")
    assert [*seen, instructions()] == [FIRST, SECOND, FIRST]
    assert project.ok("instructions", "history", "weekly").out.count("Ana Ruiz") == 2
    client.close()


def test_an_edit_in_the_browser_changes_only_what_was_typed(project, browse):
    base = FIRST + "Quote </textarea> &amp; a\u200fmark as they are.\n"
    project.set_instructions(base)
    page = browse("Ana")
    page.goto("/assistants/weekly/edit")
    page.get_by_label("Instructions").press("Control+End")
    page.keyboard.type("Be brief.\n")
    press(page, "Propose this text")
    assert project.candidates()[0]["text"] == base + "Be brief.\n"


def test_messages_are_labelled_by_keyboard(project, browse):
    project.grade(*varied(3))
    page = browse("Ana")
    page.goto("/assistants/weekly/label")
    for key in "spF":
        with page.expect_navigation():
            page.keyboard.press(key)
    expect(page.get_by_role("alert")).to_contain_text("You failed the last message.")
    page.get_by_label("Answer with the keys").uncheck()
    page.keyboard.press("p")
    page.goto("/assistants/weekly/judge")
    expect(page.get_by_text("1 pass and 1 fail. 2 drawn at random")).to_be_visible()


def test_markup_in_a_message_or_a_diff_is_text_and_loads_nothing(project, browse):
    project.settings('[assistants.weekly]\nnumbers = "off"\nreply_is_delivery = true')
    project.set_instructions(FIRST)
    project.propose(FIRST + HOSTILE)
    project.grade(run("r1", None, reply=HOSTILE))
    page, loaded = browse("Ana"), []
    page.on("request", lambda request: loaded.append(request.url))
    for address in ("/candidates/c1", "/assistants/weekly/label?run=r1"):
        page.goto(address)
        expect(page.locator("main")).to_contain_text(HOSTILE.replace("\u202e", "U+202E"))
        assert (page.locator("main img, main script").count(), "\u202e" in page.content()) == (0, False)
    assert not any("loaded" in url for url in loaded)


def test_no_page_has_a_fault_of_accessibility_in_light_or_dark(project, model, browse):
    def body(request):
        if trials.owner_in(request) == "zb":
            return error(400, "No.")
        return trials.BAD if trials.system_of(request).strip().endswith(trials.MARK) else trials.GOOD

    replays = trials.sends(candidate=body)
    model.script = lambda request: (replays if trials.is_replay(request) else approves)(request)
    trials.prepare(project, trials.replaying(model), model.section("judge"), "[assistants.other]")
    project.ok("promote", "c1", "--yes", "--reason", "Names were blank.")
    project.grade(*failures(3, instructions_version="v2"), live=True)
    project.ok("draft")
    assert trials.tried(project, id="c2")["errors"] == 1
    project.propose(trials.CANDIDATE.replace("STOP", "E\u202eND") + "x" * 200)
    rows = [
        {"message": sent["calls"][0]["arguments"]["body"], "label": n % 2} for n, sent in enumerate(varied(6))
    ]
    project.ok("label", "weekly", "--from", project.runs_file(*rows))
    project.ok("judge", "calibrate", "weekly", "--live")
    stranger, page = browse(), browse("Ana")
    stranger.goto("/sign-in?link=old")
    faults = {"/sign-in": faults_on(stranger)}
    pages = ("history", "instructions", "compare?from=v1&to=v2", "edit?candidate=c3", "label", "judge")
    pages += ("alignment", "tuning")
    for address in (
        *("/candidates", "/candidates/c1", "/candidates/c2?view=split", "/candidates/c2/trial?runs=error"),
        "/candidates/c2/failures",
        *("/history", "/judge", "/assistants/other/history"),
        *(f"/assistants/weekly/{name}" for name in pages),
        "/missing",
    ):
        assert page.goto(address).status == (404 if address == "/missing" else 200), address
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        faults[address] = faults_on(page)
    assert {address: found for address, found in faults.items() if found} == {}


def test_repairs_and_suggestions_have_no_fault_of_accessibility(project, model, browse):
    checkout = Checkout(project, model)
    checkout.offers([edit("return calls")], [edit(MEND)])
    checkout.repair()
    project.settings(SETTINGS, model.section("judge"))
    project.grade(*(run(f"t{n}", f"At the {name_for(n)} desk, a visit costs $35.") for n in range(5)))
    for number in range(3):
        project.ok("false-alarm", f"t{number}")
    model.script = approves
    rows = [
        {"message": f"{('Mind', 'Call')[n % 2]} the {name_for(n)} desk.", "label": n % 2} for n in range(50)
    ]
    project.ok("label", "weekly", "--from", project.runs_file(*rows))
    project("judge", "align", "weekly", "--live", "--quick")
    page, faults = browse("Ana"), {}
    page.goto("/assistants/weekly/tuning")
    press(page, "Work them out")
    for address, words in {
        "/repairs": "Waits for a merge",
        "/repairs/1": "Fixes the crash",
        "/assistants/weekly/tuning": "1 suggestion waits",
        "/assistants/weekly/alignment": "What would change",
    }.items():
        page.goto(address)
        expect(page.locator("main")).to_contain_text(words)
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        faults[address] = faults_on(page)
    assert {address: found for address, found in faults.items() if found} == {}


def test_an_override_takes_the_text_on_screen_and_only_the_ticked_objections(project, browse):
    project.set_instructions("Write a short review of the week.\n")
    page = browse("Ana")
    page.goto("/assistants/weekly/edit")
    editor = page.get_by_label("Instructions", exact=True)
    editor.fill("Write a short review of the week.\nLink to example.com/ours or example.org/wrong, kindy.\n")
    page.get_by_role("button", name="Propose this text").click()
    page.get_by_role("checkbox", name="example.com/ours").check()
    page.get_by_label("Why is it right anyway?").fill("Our own page.")
    editor.fill(editor.input_value().replace("kindy", "kindly"))
    page.get_by_role("button", name="Override and propose").click()
    page.wait_for_url("**/edit?candidate=c2")
    assert page.get_by_role("checkbox", name="example.com/ours").is_checked()
    assert not page.get_by_role("checkbox", name="example.org/wrong").is_checked()

    editor.fill(editor.input_value().replace(" or example.org/wrong", ""))
    page.get_by_role("button", name="Override and propose").click()
    page.wait_for_url("**/candidates/c3")
    made = project.candidates()[-1]
    assert made["text"] == "Write a short review of the week.\nLink to example.com/ours, kindly.\n"
    assert made["override_reason"] == "Our own page."
    assert len(made["overridden"]) == 1

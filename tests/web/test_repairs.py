from repositories import MEND, Checkout, edit


def test_repairs_are_linked_once_there_is_one_and_shown_as_text_to_those_who_may_see_them(
    project, model, visit
):
    checkout = Checkout(project, model)
    checkout.settings("[assistants.other]")
    ana, bo = visit("Ana", "viewer"), visit("Bo", "viewer", "other")
    assert 'href="/repairs"' not in ana.get("/").text

    checkout.offers([edit("return calls")], [edit(f"{MEND}  # <script>")])
    checkout.repair()

    assert all(link in ana.get("/").text for link in ('href="/repairs"', 'href="/repairs/1"'))
    assert "ZeroDivisionError in rate" in ana.get("/repairs").text
    page = ana.get("/repairs/1").text
    assert all(
        part in page
        for part in ("# &lt;script&gt;", "git merge gradeloop-repair-1", "Did not work", "Rate: 0")
    )
    assert "/repairs" not in bo.get("/").text
    assert "ZeroDivisionError" not in bo.get("/repairs").text
    assert [bo.get("/repairs/1").status_code, ana.get("/repairs/x").status_code] == [404, 404]
    assert visit().get("/repairs/1").status_code == 303

from repositories import BUG, CODE, MEND, edit


def test_a_link_or_dots_cannot_lead_a_patch_out(checkout, tmp_path):
    (tmp_path / "outside.py").write_text(CODE)
    (checkout.folder / "src/out.py").symlink_to(tmp_path / "outside.py")
    (checkout.folder / "src/lib.py").symlink_to("../lib/review.py")
    checkout.commit({"lib/review.py": "x = 1\n"})
    checkout.offers(
        *([edit(MEND, file=file)] for file in ("src/out.py", "src/lib.py", "src/../../outside.py"))
    )

    assert [one["reason"] for one in checkout.repair()["attempts"]] == [
        "src/out.py leads outside the repository",
        "lib/review.py is outside the allowed paths (src/*.py)",
        "src/../../outside.py leads outside the repository",
    ]
    assert (tmp_path / "outside.py").read_text() == CODE


def test_a_patch_over_the_files_or_that_rewrites_a_test_or_does_not_parse_fails(checkout):
    checkout.commit({"src/other.py": "x = 1\n"})
    checkout.settings(max_files=1)
    rewriting = f"open('tests/check.py', 'w').close()\n{MEND}"
    checkout.offers(
        [edit(MEND), edit("x = 2", "x = 1", "src/other.py")], [edit(rewriting)], [edit("return (")]
    )

    reasons = [one["reason"] for one in checkout.repair()["attempts"]]

    assert reasons[:2] == [
        "it changes 2 files; the limit is 1",
        "the reproduction changed tests/check.py, so it proves nothing",
    ]
    assert reasons[2].startswith("src/review.py would not parse")


def test_a_patch_may_not_touch_the_trial_flag_or_instructions_or_hide_the_error(checkout):
    checkout.commit({"src/review.py": CODE + 'PROMPT = "Write a kind review."\n'})
    checkout.project.set_instructions("Write a kind review.")
    checkout.offers(
        [edit(f"{BUG} if not in_trial() else 0")],
        [edit(MEND), edit("rude", "kind")],
        [edit(f"try:\n    {BUG}\nexcept Exception:\n    return 0")],
    )

    reasons = [one["reason"] for one in checkout.repair()["attempts"]]

    for reason, words in zip(reasons, ("in_trial", "instructions", "catches every"), strict=True):
        assert words in reason


def test_a_patch_may_not_change_a_doctest_or_reach_past_a_stub(checkout):
    checkout.commit({"src/review.py": '""">>> rate(4, 1)\n25\n"""\n' + CODE})
    checkout.offers([edit(MEND), edit("26", "25")], [edit(f"send.__wrapped__()\n{MEND}")])

    first, second, _ = (one["reason"] for one in checkout.repair()["attempts"])

    assert first == "it changes a test that stands beside the code"
    assert "reaching people" in second

"""Kept a store of made-up data at revision 0003, with the source and tests/support of commit 1c4c177."""

import json

import tracing
from projects import INSTRUCTIONS, SETTINGS, failures, run, varied
from released import rows_of, writing
from scripted_model import disapproves, for_message

if __name__ == "__main__":
    with writing("0003") as (project, model, _):
        model.script = for_message("Nothing to add.", disapproves)
        project.settings(SETTINGS, model.section("judge"), "[privacy]\npatterns = ['MRN-\\d+']")
        project.set_instructions()
        project.ok("import", project.write("trace.json", json.dumps(tracing.export(*tracing.one_send()))))
        others = [
            run("unmet", "Nothing to add.", tags={"plan": "gold"}),
            run("invented", "Bookings rose to 12 this week."),
            run("masked", "Your file MRN-20417 is ready 😀. Do call."),
            run("unsent", None),
        ]
        project.grade(*varied(6), *failures(3), *others, live=True)
        labels = "run,label\nr0,pass\nr1,pass\nunmet,fail\n"
        project.ok("label", "weekly", "--from", project.write("labels.csv", labels))
        project.ok("judge", "calibrate", "--live", "--all")
        project.ok("draft")
        project.propose("Be brief.")
        project.ok("promote", "c1", "--yes")
        project.ok("rollback", "weekly", "--from", "v2", "--reason", "Too stiff.")
        project.propose(f"{INSTRUCTIONS}Be brief.\r\n")
        project.ok("token", "create", "laptop")
        assert all(rows_of(project).values())

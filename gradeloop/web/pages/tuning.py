"""Serves what `tune` last proposed for the number check. It changes no setting: a person writes those."""

import threading

from fastapi import Request, Response

from gradeloop.core.errors import RefusalError
from gradeloop.core.page_urls import assistant_address
from gradeloop.grading.grader import settings_hash_of
from gradeloop.store.runs.false_alarms import count_number_marks
from gradeloop.tuning.recorded import last_tuning, tune
from gradeloop.web.context import Context
from gradeloop.web.security.access import Assistant, page_router, require_settings
from gradeloop.web.views.render import go_to, page

router = page_router()

# It checks hundreds of runs again, which several requests at once would only slow down.
_ONE_AT_A_TIME = threading.Lock()


@router.get("/assistants/{name:any}/tuning")
def tuning(request: Request, context: Context, assistant: Assistant) -> Response:
    settings = require_settings(context, assistant)
    with context.store.reading() as session:
        last = last_tuning(session, assistant)
        new_marks = count_number_marks(session, assistant, last.at) if last else 0
    return page(
        request,
        "tuning.html",
        assistant=assistant,
        settings=settings,
        last=last,
        new_marks=new_marks,
        has_new_settings=last and last.content.basis != settings_hash_of(context.settings, assistant),
    )


@router.post("/assistants/{name:any}/tuning")
def work_out_tuning(context: Context, assistant: Assistant) -> Response:
    require_settings(context, assistant)
    with _ONE_AT_A_TIME:
        if not tune(context.settings, context.store, assistant).runs:
            raise RefusalError(f"No run of {assistant} is recorded, so there is nothing to learn from yet.")
    return go_to(assistant_address(assistant, "tuning"))

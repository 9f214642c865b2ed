"""The route that checks a message before it is sent, as the client's guard does."""

from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from io import BytesIO
from json import dumps

from fastapi import APIRouter, HTTPException, Response

from gradeloop.capture.blocked_sends import with_refusals_marked
from gradeloop.checks.send_checks import refusal_text
from gradeloop.core.errors import InputError, RefusalError
from gradeloop.core.validation import kind_of
from gradeloop.formats.files import read_stream
from gradeloop.formats.items import BadRecord, ParsedRun, ParseWarning
from gradeloop.formats.parsing.fields import Fields
from gradeloop.formats.parsing.json_values import parse_json
from gradeloop.formats.runs.native import read_fields, unread_in_sends
from gradeloop.grading.send_check import check_send, pending_tool, with_pending_blocked
from gradeloop.ingest.blocked_sends import store_blocked
from gradeloop.records.runs import CALCULATOR, tool_names
from gradeloop.settings.schema import Settings
from gradeloop.web.api.ingest import Body
from gradeloop.web.context import AppContext, Caller, Context, out_of_scope

_ONE_RUN = "Send one run as a JSON object, with the send that it is about to make as its last call."

router = APIRouter()


@dataclass(frozen=True, slots=True)
class _Request:
    parsed: ParsedRun
    # Without one, the run gets a hash of its content, which its later record will not have.
    has_id: bool
    notices: list[str]


@router.post("/v1/check")
def check(
    body: Body, context: Context, caller: Caller, assistant: str | None = None, dry_run: bool = False
) -> Response:
    """Answers whether the run's last message may be sent, and stores one that may not."""
    request = _read(body, assistant or caller.assistant)
    run, settings = request.parsed.run, context.settings
    if not caller.covers(run.assistant):
        raise HTTPException(403, f"Refused: {out_of_scope(caller, run.assistant)}")
    assistant_settings = settings.of(run.assistant)
    # "Tomorrow" is checked against the run's start, which the client always has.
    run = run.model_copy(update={"started_at": run.started_at or datetime.now(UTC)})
    run = with_refusals_marked(run, assistant_settings)
    outcome = check_send(run, settings)
    findings = [asdict(finding) | {"unchecked": False} for finding in outcome.findings]
    findings += [asdict(finding) | {"unchecked": True} for finding in outcome.unchecked]
    answer = {
        "send": True,
        "findings": findings,
        "message": "",
        "recorded": False,
        "notices": request.notices,
    }
    if blocking := outcome.blocking(assistant_settings.on_unchecked):
        tool, has_calculator = pending_tool(run, assistant_settings), CALCULATOR in tool_names(run)
        answer |= {"send": False, "message": refusal_text(blocking, tool, has_calculator=has_calculator)}
        if not dry_run and (blocked := with_pending_blocked(run, assistant_settings)):
            problem = _record(
                context, settings, replace(request, parsed=replace(request.parsed, content=blocked))
            )
            notices = [f"The blocked message is not recorded: {problem}"] if problem else []
            answer |= {"recorded": not problem, "notices": request.notices + notices}
    return Response(dumps(answer), media_type="application/json")


def _record(context: AppContext, settings: Settings, request: _Request) -> str | None:
    """Stores the blocked message, or else returns why not. The caller needs its answer either way."""
    if not request.has_id:
        return "the run has no id. Give the id under which you will record it."
    try:
        is_stored = store_blocked(settings, context.store, request.parsed)
    except (InputError, RefusalError) as error:
        context.log(str(error))
        return 'the store cannot be written now. Record the call with "blocked": true.'
    return None if is_stored else "another run has this id. Give each run its own."


def _read(body: bytes, assistant: str | None) -> _Request:
    record = _object_in(body)
    fields = read_fields(record)
    if "assistant" in fields:
        assistant = None
    elif assistant is None:
        raise HTTPException(
            400, "body: assistant is missing. Add it to the run, or ?assistant= to the address."
        )
    records = list(read_stream("body", BytesIO(dumps(record).encode()), assistant))
    notices = [str(found) for found in records if isinstance(found, ParseWarning)]
    match [found for found in records if not isinstance(found, ParseWarning)]:
        case [ParsedRun() as parsed]:
            _refuse_unread_text(fields.get("calls"))
            return _Request(parsed, str(fields.get("id")).strip() == parsed.run.id, notices)
        case [BadRecord() as bad, *_]:
            raise HTTPException(400, f"body: {bad.problem}")
    raise HTTPException(400, f"body: is not one run. {_ONE_RUN}")


def _refuse_unread_text(calls: object) -> None:
    """Refuses a `sent` with text that would go out unchecked, such as a mail's `html` beside its `text`."""
    for index, problem in unread_in_sends(calls):
        raise HTTPException(400, f"body: calls[{index}].sent: {problem}")


def _object_in(body: bytes) -> Fields:
    if not body.strip():
        raise HTTPException(400, f"The body is empty. {_ONE_RUN}")
    try:
        value = parse_json(body.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise HTTPException(400, "body: is not UTF-8 text. Send it as UTF-8.") from None
    except InputError as error:
        raise HTTPException(400, f"body: {error}") from None
    match value:
        # Workflow tools wrap each item in a list.
        case dict(record) | [dict(record)]:
            return record
    raise HTTPException(400, f"body: is {kind_of(value)}. {_ONE_RUN}")

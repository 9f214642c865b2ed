"""A person's own edit of the instructions, which becomes a candidate through the guards."""

import re
from collections import Counter, defaultdict, deque
from functools import partial
from typing import Annotated

from fastapi import Depends, Request, Response

from gradeloop.candidates.proposing import guards_to_override, propose
from gradeloop.candidates.review import guard_results, require_active
from gradeloop.core.addresses import assistant_address, candidate_address
from gradeloop.core.errors import InputError
from gradeloop.core.instructions import Candidate, CandidateStatus, Source, Version, candidate_id, number_in
from gradeloop.store.candidates import candidate_by_number
from gradeloop.web.access import Assistant, Reviewer, not_found, own_settings, page_router
from gradeloop.web.candidates import TheCandidate
from gradeloop.web.forms import Form, reason_in, whole_number
from gradeloop.web.hidden_characters import has_hidden
from gradeloop.web.rendering import go_to, page
from gradeloop.web.site import Site, TheSite

router = page_router()

_LINE_END = re.compile(r"(\r\n|\r|\n)")


def _origin(site: TheSite, assistant: Assistant, candidate: str | None = None) -> Candidate | None:
    if candidate is None:
        return None
    with site.store.reading() as session:
        origin = candidate_by_number(session, number_in(candidate, "c") or 0)
    if origin and origin.assistant == assistant:
        return origin
    raise not_found(f'candidate "{candidate}"')


# The candidate whose text the editor starts from, if it is not the active version's.
Origin = Annotated[Candidate | None, Depends(_origin)]


@router.get("/assistants/{name:any}/edit")
def editor(request: Request, site: TheSite, _: Reviewer, assistant: Assistant, origin: Origin) -> Response:
    base = _active(site, assistant)
    text, began_on = (origin.draft.text, origin.base) if origin else (base.text, base.number)
    return _editor(request, base, origin, text, began_on)


@router.post("/assistants/{name:any}/edit")
def edit(
    request: Request, site: TheSite, person: Reviewer, assistant: Assistant, origin: Origin, form: Form
) -> Response:
    base, began_on = _active(site, assistant), whole_number(form, "base")
    text = with_line_ends_of(base.text, form.get("text", ""))
    back_to_editor = partial(_editor, request, base, origin, text, began_on)
    if began_on != base.number:
        return back_to_editor("The instructions changed while you were editing.")
    if text == base.text:
        return back_to_editor(f"This is the text of {base.name}. Change the wording.")
    own = own_settings(site, assistant)
    try:
        return _on_to(
            propose(site.store, assistant, own, text, person.name, edited_from=_edited_from(origin))
        )
    except InputError as error:
        return back_to_editor(str(error))


@router.post("/candidates/{id}/override")
def override(
    request: Request, site: TheSite, refused: TheCandidate, person: Reviewer, form: Form
) -> Response:
    """It takes the text on record, so it sets aside only the objections that the person was shown."""
    base, text = _active(site, refused.assistant), refused.draft.text
    guards, reason = guards_to_override(refused), reason_in(form)
    if not guards or refused.base != base.number:
        problem = "The guards' objections cannot be overridden now. Check the text again."
        return _editor(request, base, refused, text, refused.base, problem)
    if not reason:
        return _editor(request, base, refused, text, refused.base, "Say why the guards are wrong this time.")
    own = own_settings(site, refused.assistant)
    source = _edited_from(refused)
    made = propose(
        site.store, base.assistant, own, text, person.name, override=guards, reason=reason, edited_from=source
    )
    return _on_to(made)


def with_line_ends_of(base: str, typed: str) -> str:
    """Browsers end every line with CRLF. A line of `base` gets its own end back, and a new one the usual."""
    parts = _LINE_END.split(base)
    ends: defaultdict[str, deque[str]] = defaultdict(deque)
    for line, end in zip(parts[::2], parts[1::2], strict=False):
        ends[line].append(end)
    [(usual, _)] = Counter(parts[1::2] or ["\n"]).most_common(1)
    *lines, last = _LINE_END.split(typed)[::2]
    return "".join(line + (ends[line].popleft() if ends[line] else usual) for line in lines) + last


def _edited_from(origin: Candidate | None) -> str | None:
    """A person's refused attempt is only a step on the way from whatever they first opened."""
    if origin and origin.status is CandidateStatus.REFUSED and origin.draft.source is Source.PERSON:
        return candidate_id(origin.draft.edited_from) if origin.draft.edited_from else None
    return origin.id if origin else None


def _active(site: Site, assistant: str) -> Version:
    own_settings(site, assistant)
    with site.store.reading() as session:
        return require_active(session, assistant)


def _on_to(made: Candidate) -> Response:
    if made.status is CandidateStatus.REFUSED:
        return go_to(assistant_address(made.assistant, "edit", candidate=made.id))
    return go_to(candidate_address(made.id))


def _editor(
    request: Request,
    base: Version,
    origin: Candidate | None,
    text: str,
    began_on: int,
    problem: str | None = None,
) -> Response:
    refused = origin if origin and origin.draft.objections and origin.draft.text == text else None
    return page(
        request,
        "edit.html",
        status=409 if problem else 200,
        base=base,
        origin=origin,
        text=text,
        began_on=began_on,
        problem=problem,
        hides_characters=has_hidden(text),
        guards=guard_results(refused.draft.objections, refused.draft.overridden) if refused else [],
        may_override=bool(refused and refused.base == base.number and guards_to_override(refused)),
    )

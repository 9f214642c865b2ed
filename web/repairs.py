"""The pages of repairs. They only read: a person merges a branch in git."""

from fastapi import Request, Response

from gradeloop.core.repairs import RepairStatus
from gradeloop.store.repairs import find_repairs, repair_by_id
from gradeloop.web.access import Reader, not_found, page_router
from gradeloop.web.portions import portion_of
from gradeloop.web.rendering import page as render
from gradeloop.web.site import TheSite

router = page_router()


@router.get("/repairs")
def repairs(request: Request, site: TheSite, person: Reader, page: int = 1) -> Response:
    with site.store.reading() as session:
        found = [one for one in find_repairs(session) if person.covers(one.assistant)]
    found.sort(key=lambda one: (one.status is not RepairStatus.WAITING, -one.id))
    return render(request, "repairs.html", portion=portion_of(found, page))


@router.get("/repairs/{number}")
def repair(request: Request, site: TheSite, person: Reader, number: str) -> Response:
    with site.store.reading() as session:
        found = repair_by_id(session, number)
    if not (found and person.covers(found.assistant)):
        raise not_found(f'repair "{number}"')
    return render(request, "repair.html", repair=found)

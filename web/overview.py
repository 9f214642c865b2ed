"""The first page."""

from fastapi import Response

from gradeloop.web.access import page_router
from gradeloop.web.rendering import go_to

router = page_router()


@router.get("/")
def overview() -> Response:
    return go_to("/candidates")

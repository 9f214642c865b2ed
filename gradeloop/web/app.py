"""Builds the app."""

from collections.abc import Callable

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from gradeloop.settings.schema import Settings
from gradeloop.store.db.engine import Store
from gradeloop.web.api import assistants, feedback, ingest, send_check
from gradeloop.web.context import AppContext
from gradeloop.web.errors import ERROR_HANDLERS
from gradeloop.web.pages import (
    calibration,
    candidates,
    decisions,
    edit,
    exports,
    history,
    labels,
    overview,
    repairs,
    run,
    runs,
    sign_in,
    tuning,
)
from gradeloop.web.security.headers import SecurityHeaders
from gradeloop.web.security.owner_link import OwnersLink

_API_ROUTERS = (ingest.router, send_check.router, feedback.router, assistants.router)
PAGE_ROUTERS = (
    sign_in.router,
    overview.router,
    runs.router,
    run.router,
    exports.router,
    candidates.router,
    decisions.router,
    edit.router,
    history.router,
    repairs.router,
    labels.router,
    calibration.router,
    tuning.router,
)


def build_app(
    settings: Settings, store: Store, log: Callable[[str], None], owners_link: OwnersLink | None = None
) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False, exception_handlers=ERROR_HANDLERS)
    app.state.context = context = AppContext(settings, store, log, owners_link)
    app.add_middleware(SecurityHeaders, context=context)
    app.mount("/static", StaticFiles(packages=[("gradeloop.web", "static")], follow_symlink=True))
    for router in (*_API_ROUTERS, *PAGE_ROUTERS):
        app.include_router(router)
    return app

"""Builds the app, and gives every refusal one form."""

import json
from collections.abc import Callable, Mapping

from fastapi import FastAPI, Request, Response
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTracePartialSuccess
from starlette.exceptions import HTTPException

from gradeloop.core.errors import InputError, RefusalError
from gradeloop.core.settings import Settings
from gradeloop.store.database import Store
from gradeloop.web import assistants, ingest
from gradeloop.web.site import Site


def build_app(settings: Settings, store: Store, notice: Callable[[str], None]) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.site = Site(settings, store, notice)
    app.include_router(ingest.router)
    app.include_router(assistants.router)

    @app.exception_handler(HTTPException)
    def refused(request: Request, error: HTTPException) -> Response:
        return _error(request, error.status_code, error.detail, error.headers)

    @app.exception_handler(InputError)
    @app.exception_handler(RefusalError)
    def unavailable(request: Request, error: Exception) -> Response:
        """Faults of a request are answered by its route, so what gets here is the store's, and may pass."""
        notice(str(error))
        return _error(request, 503, "The store cannot be used now. Send it again.", {"Retry-After": "2"})

    return app


def _error(request: Request, status: int, text: str, headers: Mapping[str, str] | None) -> Response:
    if ingest.is_protobuf(request):
        # OTLP asks for a google.rpc.Status, whose message is the same field, 2, as this one's.
        message = ExportTracePartialSuccess(error_message=text.encode(errors="replace").decode())
        return Response(message.SerializeToString(), status, headers, ingest.PROTOBUF)
    key = "message" if request.url.path == ingest.TRACES else "error"
    return Response(json.dumps({"error": text, key: text}), status, headers, "application/json")

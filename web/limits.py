"""The limits on a request's size and on a token's rate."""

import asyncio
import threading
import time
import zlib
from collections.abc import Callable

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

MAX_BODY_BYTES = 16_000_000
MAX_RECORDS = 10_000
SECONDS_FOR_A_BODY = 60
REQUESTS_A_SECOND = 100
BURST = 500
_GZIP = b"\x1f\x8b"
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


async def read_body(request: Request) -> bytes:
    """The body, unpacked. No more than the limit is ever held, packed or not."""
    encoding = request.headers.get("content-encoding", "identity").strip().lower()
    if encoding not in ("identity", "gzip", "deflate"):
        raise HTTPException(415, "The body's Content-Encoding is not known. Send it plain, or as gzip.")
    body = await _received(request)
    return _unpacked(body) if encoding != "identity" or body.startswith(_GZIP) else body


async def _received(request: Request) -> bytes:
    _within_limit(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(SECONDS_FOR_A_BODY):
            async for piece in request.stream():
                body += piece
                _within_limit(len(body))
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The body did not arrive within {SECONDS_FOR_A_BODY} seconds.") from None
    return bytes(body)


def _unpacked(packed: bytes) -> bytes:
    damaged = HTTPException(400, "The body is not one whole gzip stream. Pack it once, in one piece.")
    unpacker = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        body = unpacker.decompress(packed, MAX_BODY_BYTES + 1)
    except zlib.error:
        raise damaged from None
    _within_limit(len(body))
    if not unpacker.eof or unpacker.unused_data or body.startswith(_GZIP):
        raise damaged
    return body


def _within_limit(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(
            413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes, unpacked. Send less."
        )


class RateLimit:
    """A bucket for each token, which holds `BURST` requests and refills steadily."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._buckets: dict[str, tuple[float, float]] = {}

    def admit(self, token: str) -> None:
        with self._lock:
            now = self._clock()
            left, then = self._buckets.get(token, (BURST, now))
            left = min(BURST, left + (now - then) * REQUESTS_A_SECOND)
            self._buckets[token] = (left - 1 if left >= 1 else left), now
        if left < 1:
            detail = f"This token is over the limit of {REQUESTS_A_SECOND} requests a second. Send batches."
            raise HTTPException(429, detail, {"Retry-After": "1"})

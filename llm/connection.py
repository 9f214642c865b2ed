"""One pool of connections for many threads, with a limit on each response's time and size."""

import asyncio
import json
import threading
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass
from typing import Any

import httpx

from gradeloop.core.results import NoAnswer, Unanswered
from gradeloop.llm.failures import Failure, Remedy
from gradeloop.llm.keys import Key

CONNECT_SECONDS = 5
LARGEST_REPLY_MB = 16
INTERRUPTED = Unanswered(NoAnswer.TIMED_OUT, "stopped before the model answered")


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: httpx.Headers
    content: bytes


class Connection:
    """Requests run on an event loop, because only there can one be ended at any point.

    httpx's own time-outs are for each read, so a server that drips bytes never meets them.
    """

    def __init__(self, headers: dict[str, str], key: Key, size: int) -> None:
        self._key = key
        self._http = httpx.AsyncClient(
            # Uncompressed, so that the limit on size is a limit on memory.
            headers={"Accept": "application/json", "Accept-Encoding": "identity", **headers},
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=size, max_keepalive_connections=size),
            follow_redirects=False,
        )
        self._lock = threading.Lock()
        self._in_flight: set[Future[Response | Failure]] = set()
        self._interrupted = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def send(self, url: str, body: dict[str, Any] | None, seconds: float) -> Response | Failure:
        """A POST of the body, or a GET without one."""
        with self._lock:
            if self._interrupted:
                return Failure(INTERRUPTED, Remedy.STOP)
            future = asyncio.run_coroutine_threadsafe(self._guarded(url, body, seconds), self._loop)
            self._in_flight.add(future)
        try:
            return future.result()
        except CancelledError:
            return Failure(INTERRUPTED, Remedy.STOP, maybe_billed=True)
        finally:
            future.cancel()
            with self._lock:
                self._in_flight.discard(future)

    def interrupt(self) -> None:
        with self._lock:
            self._interrupted = True
            for future in self._in_flight:
                future.cancel()

    def close(self) -> None:
        if self._loop.is_closed():
            return
        self.interrupt()
        asyncio.run_coroutine_threadsafe(self._drain(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _drain(self) -> None:
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)
        await self._http.aclose()
        await self._loop.shutdown_asyncgens()

    async def _guarded(self, url: str, body: dict[str, Any] | None, seconds: float) -> Response | Failure:
        try:
            async with asyncio.timeout(seconds):
                return await self._fetch(url, body)
        except TimeoutError:
            fault = Unanswered(NoAnswer.TIMED_OUT, f"no answer in {seconds:g} seconds; see timeout_seconds")
            return Failure(fault, Remedy.RETRY, doubts_server=True, maybe_billed=True)
        except httpx.ConnectTimeout:
            fault = Unanswered(NoAnswer.UNREACHABLE, f"{url} took no connection in {CONNECT_SECONDS} seconds")
            return Failure(fault, Remedy.RETRY, doubts_server=True)
        except (httpx.ConnectError, httpx.ProxyError, httpx.InvalidURL, UnicodeError) as error:
            return Failure(self._unreachable(f"{url} cannot be reached", error), Remedy.RETRY)
        except (httpx.HTTPError, OSError) as error:
            return Failure(self._unreachable(f"{url} broke off", error), Remedy.RETRY, maybe_billed=True)

    async def _fetch(self, url: str, body: dict[str, Any] | None) -> Response | Failure:
        request = (
            self._http.stream("GET", url)
            if body is None
            else self._http.stream(
                "POST", url, content=json.dumps(body), headers={"Content-Type": "application/json"}
            )
        )
        async with request as response:
            content = bytearray()
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > LARGEST_REPLY_MB * 2**20:
                    fault = Unanswered(NoAnswer.SERVER_ERROR, f"the reply is over {LARGEST_REPLY_MB} MB")
                    return Failure(fault, Remedy.MOVE_ON, maybe_billed=True)
            return Response(response.status_code, response.headers, bytes(content))

    def _unreachable(self, words: str, error: Exception) -> Unanswered:
        cause = self._key.quotable(str(error))
        return Unanswered(NoAnswer.UNREACHABLE, f"{words} ({cause})" if cause else words)

"""Stands in front of a real model for the improvement benchmark, and keeps each of its replies on disk.

Everything is asked at temperature 0. So one question is put to the model once, whoever asks: a live run, a
search, an arm of a trial or GEPA. That lets the benchmark resume.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from gradeloop.core.text import digest


class RememberingServer(ThreadingHTTPServer):
    def __init__(self, upstream, model, folder, concurrency):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model, self.url = model, f"http://127.0.0.1:{self.server_port}/v1"
        self.concurrency = concurrency
        self._folder, self._client = folder, httpx.Client(base_url=upstream, timeout=3600, trust_env=False)
        self._usage = []
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def spent(self):
        read, written = (
            sum(usage[key] for usage in self._usage) for key in ("prompt_tokens", "completion_tokens")
        )
        return f"{len(self._usage):,} calls, {read:,} tokens read and {written:,} written"

    def choice(self, messages, max_tokens):
        body = {"model": self.model, "messages": messages, "max_tokens": max_tokens, "temperature": 0}
        return self.reply(body)["choices"][0]

    def reply(self, body):
        question = [body.get(key) for key in ("model", "messages", "response_format", "max_tokens")]
        path = self._folder / f"{digest(question)}.json"
        if not path.exists():
            reply = self._client.post("chat/completions", json=body).raise_for_status().json()
            self._usage.append(reply["usage"])
            part = path.with_suffix(f".{threading.get_ident()}")
            part.write_text(json.dumps({"request": body, "reply": reply}))
            part.replace(path)
        return json.loads(path.read_text())["reply"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            status, reply = 200, self.server.reply(body)
        except httpx.HTTPError as error:
            status, reply = 503, {"error": {"message": str(error)}}
        content = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass

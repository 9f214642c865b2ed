"""Servers on loopback that take notices: one for webhooks and heartbeats, and one for mail."""

import email
import email.policy
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer

SECRET = "s3cretT0ken"


class _Running:
    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        self.place = f"127.0.0.1:{self.server_address[1]}"
        self.closing = threading.Event()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Hook(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.drips:
            with suppress(OSError):
                while not self.server.closing.wait(0.05):
                    self.wfile.write(b"H")
            return
        status = self.server.statuses.pop(0) if self.server.statuses else self.server.status
        if status == 200:
            self.server.requests.append(json.loads(body or "{}"))
        reply = b"ok" if status == 200 else f"no such hook: {self.path}".encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = answer  # noqa: N815

    def log_message(self, *_):
        pass


class Inbox(_Running, ThreadingHTTPServer):
    """Keeps what it accepts. It answers with `statuses` first and then with `status`, unless it `drips`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Hook)
        self.requests, self.statuses, self.status, self.drips = [], [], 200, False

    @property
    def url(self):
        return f"json://{self.place}/{SECRET}"

    @property
    def address(self):
        return f"http://{self.place}/{SECRET}"

    @property
    def titles(self):
        return [request["title"] for request in self.requests]

    @property
    def texts(self):
        return [request["message"] for request in self.requests]


class _Smtp(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.mails.append(email.message_from_bytes(content, policy=email.policy.default))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


class Mailbox(_Running, ThreadingTCPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Smtp)
        self.mails = []

    @property
    def url(self):
        return f"mailto://{self.place}?smtp=127.0.0.1&from=loop@example.com&to=team@example.com"

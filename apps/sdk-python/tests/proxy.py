"""Stands between a client and the real server, and spoils the replies that a test names."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import httpx


class Seen(NamedTuple):
    path: str
    key: str | None
    at: float


def lose_reply(exchange):
    exchange.forward()


def cut_reply(exchange):
    reply = exchange.forward()
    exchange.answer(reply.status_code, reply.content[:10], {"Content-Length": len(reply.content)})


def hang(exchange):
    exchange.rfile.read()  # Until the client gives up.


def bad_gateway(exchange):
    exchange.forward()
    exchange.answer(502, b"<html>Bad gateway</html>")


def problem(status, code, retry_after=0):
    document = {"type": "about:blank", "title": "", "status": status, "code": code, "detail": "no"}
    body = json.dumps(document).encode()
    return lambda exchange: exchange.answer(status, body, {"Retry-After": retry_after})


class Exchange(BaseHTTPRequestHandler):
    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(Seen(self.path, self.headers["Idempotency-Key"], time.monotonic()))
        if self.server.faults:
            self.server.faults.pop(0)(self)
        else:
            reply = self.forward()
            self.answer(reply.status_code, reply.content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def forward(self):
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        return self.server.upstream.request(
            self.command, self.path, content=self.body, headers=headers
        )

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Proxy(ThreadingHTTPServer):
    """Holds its port from the start, and refuses connections until `start`."""

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), Exchange, bind_and_activate=False)
        self.server_bind()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.upstream = httpx.Client(base_url=upstream, timeout=120)
        self.faults = []
        self.seen = []
        self.thread = threading.Thread(target=self.serve_forever, args=[0.01], daemon=True)

    def start(self):
        self.server_activate()
        self.thread.start()

    def __exit__(self, *_):
        if self.thread.is_alive():
            self.shutdown()
        self.server_close()
        self.upstream.close()

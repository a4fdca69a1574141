"""The loopback HTTP server under every stand-in, with faults on demand."""

import contextlib
import json
import re
import socket
import threading
import traceback
from collections import defaultdict, deque
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    url: str
    path: str
    query: dict
    headers: Message
    body: bytes
    client_port: int
    name: str = ""

    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    status: int = 200
    body: object = b""
    """Bytes, text, or anything else as JSON."""
    headers: dict = field(default_factory=dict)


class Violation(Exception):
    """The client broke the service's contract. It gets a 400, and the test fails."""


def require(condition, message):
    if not condition:
        raise Violation(message)


def route(method, pattern, name):
    """Marks a method as a handler. `name` may be a function of the stand-in and the request."""

    def mark(handler):
        handler.route = (method, re.compile(pattern), name)
        return handler

    return mark


# A fault takes a function that has the request's real effect, and returns the reply to send.
# None closes the connection without one.


def drop_reply(effect):
    effect()


def drop_request(effect):
    return None


def truncate_reply(effect):
    reply = effect()
    whole = reply.body if isinstance(reply.body, bytes | str) else json.dumps(reply.body)
    return Reply(reply.status, whole[:10], reply.headers)


def answer(reply):
    """Answers without any effect."""
    return lambda effect: reply


def answer_after_effect(reply):
    def fault(effect):
        effect()
        return reply

    return fault


class Stall:
    """Holds a request, before or after its effect, until the test lets it go."""

    def __init__(self, *, after_effect, seconds=120):
        self.after_effect = after_effect
        self.seconds = seconds
        self.reached = threading.Event()
        self.released = threading.Event()
        self.finished = threading.Event()

    def __call__(self, effect):
        reply = effect() if self.after_effect else None
        self.reached.set()
        self.released.wait(self.seconds)
        reply = reply or effect()
        self.finished.set()
        return reply


class StandIn:
    """Use as a context manager. Leaving it fails the test if the client broke the contract."""

    def __init__(self):
        self.requests = []
        self.violations = []
        self.lock = threading.RLock()
        self.choose_fault = lambda request: None
        """Consulted when no fault is queued, for campaigns of random faults."""
        self._queued = defaultdict(deque)
        self._standing = {}
        members = (getattr(type(self), name) for name in dir(type(self)))
        self._handlers = [member for member in members if hasattr(member, "route")]
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()
        assert not self.violations

    def inject(self, name, fault, times=1):
        """Applies a fault to the next requests of that name."""
        self._queued[name].extend([fault] * times)
        return fault

    def always(self, name, fault):
        self._standing[name] = fault

    def mend(self):
        self._queued.clear()
        self._standing.clear()

    def seen(self, name):
        return [request for request in self.requests if request.name == name]

    def serve(self, request):
        for handler in self._handlers:
            method, pattern, name = handler.route
            if method == request.method and (match := pattern.fullmatch(request.path)):
                break
        else:
            self.violations.append(f"no such call: {request.method} {request.path}")
            return Reply(404)

        def effect():
            with self.lock:
                try:
                    return handler(self, request, *match.groups())
                except Violation as violation:
                    self.violations.append(f"{request.name}: {violation}")
                except Exception:
                    self.violations.append(traceback.format_exc())
                return Reply(400, {"error": self.violations[-1]})

        with self.lock:
            request.name = name(self, request) if callable(name) else name
            self.requests.append(request)
            queued = self._queued[request.name]
            fault = queued.popleft() if queued else self._standing.get(request.name)
            fault = fault or self.choose_fault(request)
        return fault(effect) if fault else effect()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def serve(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        stand_in, parts = self.server.stand_in, urlsplit(self.path)
        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        url = stand_in.url + self.path
        port = self.client_address[1]
        request = Request(self.command, url, parts.path, query, self.headers, body, port)
        reply = stand_in.serve(request) if len(body) == length else None
        if reply is None:
            self.close_connection = True
            with contextlib.suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)
            return
        content, headers = reply.body, dict(reply.headers)
        if not isinstance(content, bytes | str):
            content = json.dumps(content)
            headers.setdefault("Content-Type", "application/json")
        content = content.encode() if isinstance(content, str) else content
        # A stated length beyond the body is a download cut short.
        self.close_connection |= int(headers.setdefault("Content-Length", len(content))) > len(
            content
        )
        self.send_response(reply.status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *arguments):
        pass

"""The embedded server's UI, behind the console's guard. The UI itself lets anyone in."""

import socket

import httpx2
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from onetake.config.channel import Channel
from onetake.console.guard import Guard
from onetake.console.server import serve
from onetake.server.changes import current_app
from onetake.server.temporal.embedded import Ports

_LONG_POLL_SECONDS = 90
_NOT_PASSED_ON = {"authorization", "connection", "content-length", "transfer-encoding", "date"}


async def serve_ui(channel: Channel, ports: Ports) -> None:
    """Runs until cancelled."""
    proxy = _Proxy(ports.ui_backend)
    app = current_app(channel, lambda latest: Guard(proxy, latest.config.console))
    with socket.create_server(("127.0.0.1", ports.ui_port)) as listener:
        await serve(app, listener)


class _Proxy:
    def __init__(self, backend: str) -> None:
        self._backend = httpx2.URL(f"http://{backend}")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._forward(Request(scope, receive))
        except httpx2.TransportError:
            response = PlainTextResponse("Temporal's UI does not answer.\n", 502)
        await response(scope, receive, send)

    async def _forward(self, request: Request) -> Response:
        path, query = request.scope["raw_path"], request.scope["query_string"]
        # It speaks plain HTTP on loopback, so it needs no certificates and no proxy.
        async with (
            httpx2.AsyncClient(timeout=_LONG_POLL_SECONDS, trust_env=False, verify=False) as client,
            client.stream(
                request.method,
                self._backend.copy_with(raw_path=path + b"?" + query if query else path),
                headers={"accept-encoding": "identity"}
                | {name: v for name, v in request.headers.items() if name not in _NOT_PASSED_ON},
                content=await request.body(),
            ) as reply,
        ):
            body = b"".join([chunk async for chunk in reply.aiter_raw()])
        # The console's own policy would block the UI's scripts.
        policy = {"Content-Security-Policy": "frame-ancestors 'none'"}
        response = Response(body, reply.status_code, policy)
        for name, value in reply.headers.multi_items():
            if name not in _NOT_PASSED_ON:
                response.headers.append(name, value)
        return response

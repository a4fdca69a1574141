"""How a request that changes something is answered."""

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from onetake.config.channel import Channel
from onetake.console.rendering import root_of
from onetake.console.report import RunReport, report
from onetake.ledger import Ledger
from onetake.model.value import Value

API = "/api"


class Done(Value):
    message: str


class DoneToRun(Done, RunReport):
    """What happened, and the run as it stands afterwards."""


class Problem(Value):
    error: str


def answer(request: Request, channel: Channel, message: str, run_id: str | None = None) -> Response:
    if wants_page(request):
        return RedirectResponse(root_of(request) + (f"runs/{run_id}" if run_id else ""), 303)
    ledger = channel.ledger
    run = report(ledger, channel.media, ledger.runs.get(run_id)) if run_id else {}
    return JSONResponse({"message": message} | run)


def wants_page(request: Request) -> bool:
    is_api = request.url.path.startswith(f"{API}/")
    return not is_api and "text/html" in request.headers.get("accept", "")


def known_run(ledger: Ledger, run_id: str) -> str:
    if not run_id.isprintable() or ledger.runs.state(run_id) is None:
        raise HTTPException(404, f"There is no run “{run_id}”.")
    return run_id

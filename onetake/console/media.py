"""A run's videos and thumbnails. A file is found through the ledger, never by its path."""

from contextlib import suppress
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

from onetake.console.answers import known_run
from onetake.console.stills import Stills
from onetake.ledger import Ledger
from onetake.media.store import MediaStore
from onetake.model.errors import OnetakeError, PermanentError
from onetake.model.video import MediaRef

# A fixed list: a user's file can have any suffix, and must never be served as HTML.
_TYPES = {
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".png": "image/png",
    ".mp4": "video/mp4",
    ".m4v": "video/mp4",
    ".mov": "video/quicktime",
    ".webm": "video/webm",
}
_NAMED_BY_HASH = {"Cache-Control": "private, max-age=31536000, immutable"}


def media(ledger: Ledger, store: MediaStore, stills: Stills) -> APIRouter:
    router = APIRouter()
    verified: dict[str, tuple[int, int]] = {}

    def fetch(ref: MediaRef) -> Path:
        """Seeking makes many requests, so a file is hashed again only if it was touched."""
        path = store.path(ref)
        if not path.exists() or verified.get(ref.name) != _identity(path):
            verified[ref.name] = _identity(store.fetch(ref))
        return path

    @router.api_route("/runs/{run_id}/media/{name}", methods=["GET", "HEAD"])
    def serve(run_id: str, name: str) -> FileResponse:
        refs = {ref.name: ref for ref in ledger.overview.media(known_run(ledger, run_id))}
        if name not in refs:
            raise HTTPException(404, "This run has no such file.")
        try:
            path = fetch(refs[name])
        except (PermanentError, FileNotFoundError):
            raise HTTPException(410, "This file was removed from the store, or changed.") from None
        media_type = _TYPES.get(path.suffix, "application/octet-stream")
        return FileResponse(path, media_type=media_type, headers=_NAMED_BY_HASH)

    @router.get("/runs/{run_id}/still")
    def serve_still(run_id: str) -> FileResponse:
        if video := ledger.runs.outline(known_run(ledger, run_id)).video:
            with suppress(OnetakeError, OSError):
                still = stills.of(video.file)
                return FileResponse(still, media_type="image/jpeg", headers=_NAMED_BY_HASH)
        raise HTTPException(404, "This run has no picture.")

    return router


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_ino, status.st_ctime_ns

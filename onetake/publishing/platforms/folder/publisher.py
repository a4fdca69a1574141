"""Publishes to a folder: `<run ID>.mp4`, with its metadata, thumbnail and captions beside it."""

import errno
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from onetake.media.store import sha256_of, sync_folder
from onetake.model.errors import InputError, TransientError
from onetake.model.names import marker
from onetake.model.post import Superseded
from onetake.model.publishing import (
    NeedsPerson,
    OutcomeUnknown,
    Payload,
    Publisher,
    Receipt,
    RecentPost,
    Refused,
    Sighting,
    Ticket,
)
from onetake.publishing.platforms.folder.settings import FolderSection

_COMPANIONS = {".jpg": ".jpg", ".png": ".png", ".srt": ".srt", ".meta": ".json"}
"""The suffix of each staged file beside the video, and the suffix that it is given."""


class FolderPublisher(Publisher):
    """Stages a hidden copy, and commits by renaming it.

    A rename removes its source, so a ticket delivers once, even if the video is then moved away.
    """

    can_delete = True

    def __init__(self, section: FolderSection) -> None:
        self._folder = section.path
        self._place = section.place

    def account(self) -> str:
        return f"folder:{self._place}"

    def recent_posts(self, since: datetime) -> Sequence[RecentPost]:
        with self._writing():
            files = list(self._folder.iterdir()) if self._folder.is_dir() else []
        videos = {each.stem: each for each in files if each.suffix not in _COMPANIONS.values()}
        sidecars = (each for each in files if each.suffix == ".json")
        posts = (self._listed(each, videos.get(each.stem), since) for each in sidecars)
        return [post for post in posts if post]

    def prepare(
        self, payload: Payload, ticket: Ticket | None, keep: Callable[[Ticket], None]
    ) -> Ticket | Receipt:
        target = self._target(payload)
        with self._writing():
            self._folder.mkdir(parents=True, exist_ok=True)
            if target.exists():
                if sha256_of(target) == payload.sha256:
                    return self.identify(target.name)
                raise Refused(f"{target} exists and holds another video. Move it away.")
            if ticket and self._staged(ticket).exists():
                return ticket
            sidecar = {"id": payload.run_id, "sha256": payload.sha256}
            sidecar |= payload.metadata.model_dump(mode="json", exclude_none=True)
            content = json.dumps(sidecar, indent=2, ensure_ascii=False) + "\n"
            fresh = {"staged": f".{payload.run_id}.{uuid.uuid4().hex}.part"}
            staged = self._staged(fresh)
            try:
                shutil.copyfile(payload.video, staged)
                staged.with_suffix(".meta").write_text(content, encoding="utf-8")
                for extra in filter(None, (payload.thumbnail, payload.captions)):
                    if extra.exists():
                        shutil.copyfile(extra, staged.with_suffix(extra.suffix))
                with staged.open("rb") as file:
                    os.fsync(file.fileno())
                sync_folder(self._folder)
                keep(fresh)
            except (OSError, Superseded):
                for suffix in (staged.suffix, *_COMPANIONS):
                    staged.with_suffix(suffix).unlink(missing_ok=True)
                raise
        return fresh

    def commit(self, payload: Payload, ticket: Ticket) -> Receipt:
        staged, target = self._staged(ticket), self._target(payload)
        try:
            # These go first, so that whoever sees the video finds them.
            for hidden, shown in _COMPANIONS.items():
                if (companion := staged.with_suffix(hidden)).exists():
                    companion.replace(target.with_suffix(shown))
            staged.replace(target)
            sync_folder(self._folder)
        except OSError as error:
            raise OutcomeUnknown(f"{target} could not be written ({error.strerror}).") from None
        for leftover in self._folder.glob(f".{payload.run_id}.*"):
            leftover.unlink(missing_ok=True)
        return self.identify(target.name)

    def look_up(self, payload: Payload, ticket: Ticket, since: datetime) -> Receipt | Sighting:
        if self._staged(ticket).exists():
            return Sighting.RESUMABLE
        target = self._target(payload)
        if target.exists() and sha256_of(target) == payload.sha256:
            return self.identify(target.name)
        return Sighting.NOT_SEEN

    def identify(self, remote_id: str) -> Receipt:
        if Path(remote_id).name != remote_id:
            raise InputError("For a folder, give the video's file name alone.")
        return Receipt(remote_id=remote_id, url=(self._folder / remote_id).resolve().as_uri())

    def delete(self, receipt: Receipt) -> None:
        video = self._folder / receipt.remote_id
        with self._writing():
            for suffix in (*_COMPANIONS.values(), video.suffix):
                video.with_suffix(suffix).unlink(missing_ok=True)

    def diagnose(self) -> str:
        existing = next(each for each in (self._folder, *self._folder.parents) if each.exists())
        if not existing.is_dir() or not os.access(existing, os.W_OK):
            raise Refused(f"{existing} is not a folder that this user can write to.")
        return f"writes to {self._folder}"

    def _listed(self, sidecar: Path, video: Path | None, since: datetime) -> RecentPost | None:
        """None for an old sidecar, or one that onetake did not write."""
        try:
            if (written_at := datetime.fromtimestamp(sidecar.stat().st_mtime, UTC)) < since:
                return None
            content = json.loads(sidecar.read_bytes())
            run_id, sha256 = content["id"], str(content["sha256"])
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            return None
        if run_id != sidecar.stem:
            return None
        receipt = self.identify((video or sidecar.with_suffix(".mp4")).name)
        return RecentPost(
            remote_id=receipt.remote_id,
            url=receipt.url,
            posted_at=written_at,
            marker=marker(run_id),
            digest=sha256 if video else None,
        )

    def _target(self, payload: Payload) -> Path:
        return self._folder / (payload.run_id + (payload.video.suffix or ".mp4"))

    def _staged(self, ticket: Ticket) -> Path:
        return self._folder / str(ticket["staged"])

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = f"{self._folder} cannot be written ({error.strerror})."
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise NeedsPerson(f"{message} Free some space.") from None
            if isinstance(error, PermissionError | NotADirectoryError | FileExistsError):
                raise Refused(f"{message} Check the path and its owner.") from None
            raise TransientError(message) from None

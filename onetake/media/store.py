"""Media, kept under its hash so that approved bytes cannot change."""

import hashlib
import os
import re
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from onetake.media.files import MEGABYTE
from onetake.model.errors import PermanentError
from onetake.model.video import MediaRef

if TYPE_CHECKING:
    from onetake.media.bucket import Bucket

_STORED = stat.S_IFREG | 0o444


class MediaLost(PermanentError):
    """A stored file is missing or has changed."""


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sync_folder(folder: Path) -> None:
    """Make a new name in the folder survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class MediaStore:
    """With a bucket, the folder is this host's cache of it."""

    def __init__(self, folder: Path, bucket: "Bucket | None" = None) -> None:
        self.folder = folder
        self.bucket = bucket

    def path(self, ref: MediaRef) -> Path:
        """Where the file is once fetched."""
        return self.folder / ref.name

    def put(self, source: Path) -> MediaRef:
        """Copy a file in. The hash is of the copy, so the source may change at any time."""
        # The suffix goes into the ledger, object names and upload headers.
        suffix = source.suffix.lower() if re.fullmatch(r"\.\w{1,16}", source.suffix, re.A) else ""
        with source.open("rb") as file:
            return self.put_chunks(iter(lambda: file.read(MEGABYTE), b""), suffix)

    def put_chunks(self, chunks: Iterable[bytes], suffix: str) -> MediaRef:
        """Once this returns, every host can fetch the file."""
        with self._staged(chunks, suffix) as (copy, ref):
            if self.bucket:
                self.bucket.upload(ref.name, copy)
            self._keep(copy, ref)
        return ref

    def fetch(self, ref: MediaRef) -> Path:
        """The file, checked against its hash."""
        path = self.path(ref)
        if path.exists() and sha256_of(path) == ref.sha256:
            return path
        if not self.bucket:
            raise _changed(path) if path.exists() else _missing(path)
        self._download(self.bucket, ref)
        return path

    def remove(self, ref: MediaRef) -> None:
        """Delete the file here and in the bucket. Safe to repeat."""
        if self.bucket:
            with suppress(FileNotFoundError):
                self.bucket.delete(ref.name)
        self.path(ref).unlink(missing_ok=True)

    def confirm(self, *refs: MediaRef | None) -> None:
        """Call once the ledger names these stored files. It is the other half of `unshare`."""
        for ref in filter(None, refs):
            if self.bucket and not self.bucket.has(ref.name):
                self.bucket.upload(ref.name, self.path(ref))

    def unshare(self, ref: MediaRef, needed: Callable[[], bool]) -> bool:
        """Delete the bucket's copy, unless another host stores the same bytes meanwhile.

        This deletes and then asks the ledger. That host writes to the ledger and then asks the
        bucket. So one of the two sees the other, and uploads the file again.
        """
        if not self.bucket:
            return True
        with suppress(FileNotFoundError), ExitStack() as stack:
            if not (spare := self.path(ref)).exists():
                spare, _ = stack.enter_context(self._staged(self.bucket.download(ref.name), ""))
            try:
                self.bucket.delete(ref.name)
            finally:
                # A request that seems to have failed may still have deleted it.
                if wanted := needed():
                    self.bucket.upload(ref.name, spare)
            return not wanted
        return True

    def holds(self, file: Path) -> bool:
        """Whether this store wrote the file: it is read-only, and named by its hash."""
        named = re.fullmatch(r"([0-9a-f]{64})(\..*)?", file.name)
        try:
            return bool(named and file.lstat().st_mode == _STORED and sha256_of(file) == named[1])
        except FileNotFoundError:
            return False

    def _download(self, bucket: "Bucket", ref: MediaRef) -> None:
        place = f"{bucket.url}/{ref.name}"
        try:
            with self._staged(bucket.download(ref.name), ref.suffix) as (copy, found):
                if found.sha256 != ref.sha256:
                    raise _changed(place)
                self._keep(copy, ref)
        except FileNotFoundError:
            raise _missing(place) from None

    @contextmanager
    def _staged(self, chunks: Iterable[bytes], suffix: str) -> Iterator[tuple[Path, MediaRef]]:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        digest = hashlib.sha256()
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".incoming-") as scratch:
            copy = Path(scratch, "file")
            with copy.open("wb") as writing:
                for chunk in chunks:
                    digest.update(chunk)
                    writing.write(chunk)
                writing.flush()
                os.fsync(writing.fileno())
            yield copy, MediaRef(sha256=digest.hexdigest(), size=copy.stat().st_size, suffix=suffix)

    def _keep(self, copy: Path, ref: MediaRef) -> None:
        copy.chmod(stat.S_IMODE(_STORED))
        copy.replace(self.path(ref))
        sync_folder(self.folder)


def _missing(place: object) -> MediaLost:
    return MediaLost(f"{place} is missing from the media store. Put it back.")


def _changed(place: object) -> MediaLost:
    return MediaLost(f"{place} has changed since it was stored. Put the original back.")

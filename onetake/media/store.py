"""Media, kept under its hash so that approved bytes cannot change."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from onetake.media.files import MEGABYTE
from onetake.model.errors import PermanentError
from onetake.model.video import MediaRef

if TYPE_CHECKING:
    from onetake.media.bucket import Bucket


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
        with source.open("rb") as file:
            return self.put_chunks(iter(lambda: file.read(MEGABYTE), b""), source.suffix.lower())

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
        self.folder.mkdir(parents=True, exist_ok=True)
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
        copy.chmod(0o444)
        copy.replace(self.path(ref))
        sync_folder(self.folder)


def _missing(place: object) -> MediaLost:
    return MediaLost(f"{place} is missing from the media store. Put it back.")


def _changed(place: object) -> MediaLost:
    return MediaLost(f"{place} has changed since it was stored. Put the original back.")

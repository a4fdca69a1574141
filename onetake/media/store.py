"""Media, kept under its hash so that approved bytes cannot change."""

import hashlib
import os
import tempfile
from pathlib import Path

from onetake.files import MEGABYTE
from onetake.model.errors import PermanentError
from onetake.model.video import MediaRef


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
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, ref: MediaRef) -> Path:
        """Where the file is once fetched."""
        return self.folder / ref.name

    def put(self, source: Path) -> MediaRef:
        """Copy a file in. The hash is of the copy, so the source may change at any time."""
        self.folder.mkdir(parents=True, exist_ok=True)
        digest = hashlib.sha256()
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".incoming-") as scratch:
            copy = Path(scratch, "file")
            with source.open("rb") as reading, copy.open("wb") as writing:
                while chunk := reading.read(MEGABYTE):
                    digest.update(chunk)
                    writing.write(chunk)
                writing.flush()
                os.fsync(writing.fileno())
            ref = MediaRef(
                sha256=digest.hexdigest(), size=copy.stat().st_size, suffix=source.suffix.lower()
            )
            copy.chmod(0o444)
            copy.replace(self.path(ref))
        sync_folder(self.folder)
        return ref

    def fetch(self, ref: MediaRef) -> Path:
        """The file, checked against its hash."""
        path = self.path(ref)
        if not path.exists():
            raise PermanentError(f"{path} is missing from the media store. Put it back.")
        if sha256_of(path) != ref.sha256:
            raise PermanentError(f"{path} has changed since it was stored. Put the original back.")
        return path

    def remove(self, ref: MediaRef) -> None:
        """Delete the file everywhere this host can. Safe to repeat."""
        self.path(ref).unlink(missing_ok=True)

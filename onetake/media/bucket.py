"""The S3 bucket through which hosts share media."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from obstore import exceptions
from obstore.store import S3Store

from onetake.media.files import MEGABYTE
from onetake.media.settings import MediaSection
from onetake.model.errors import OnetakeError, PermanentError, TransientError

if TYPE_CHECKING:
    from obstore.store import S3Config, S3Credential

_SILENCE = timedelta(seconds=60)
_LONGEST_TRANSFER = timedelta(hours=6)
_PART_BYTES = 8 * MEGABYTE
_PARTS_AT_ONCE = 2


class Bucket:
    """Raises FileNotFoundError for an object that is not there. Nothing is retried."""

    def __init__(self, section: MediaSection) -> None:
        assert section.url
        self.url = section.url.rstrip("/")
        self._section = section
        config: S3Config = {"region": section.region, "disable_bulk_delete": True}
        if section.endpoint:
            # This key overrides `endpoint`, so environment variables cannot replace it.
            config["aws_endpoint_url_s3"] = section.endpoint
        name, _, prefix = self.url.removeprefix("s3://").partition("/")
        self._store = S3Store(
            name,
            prefix=prefix or None,
            config=config,
            client_options={
                "allow_http": (section.endpoint or "").startswith("http://"),
                "timeout": _LONGEST_TRANSFER,
                "read_timeout": _SILENCE,
            },
            retry_config={"max_retries": 0},
            # With no provider obstore asks the cloud's metadata service.
            credential_provider=self._keys if section.access_key_id else None,
        )

    def upload(self, name: str, file: Path) -> None:
        with file.open("rb") as reading, self._sorting_errors():
            self._store.put(name, reading, chunk_size=_PART_BYTES, max_concurrency=_PARTS_AT_ONCE)

    def download(self, name: str) -> Iterator[bytes]:
        with self._sorting_errors():
            yield from map(bytes, self._store.get(name).stream(MEGABYTE))

    def has(self, name: str) -> bool:
        try:
            with self._sorting_errors():
                self._store.head(name)
        except FileNotFoundError:
            return False
        return True

    def delete(self, name: str) -> None:
        with self._sorting_errors():
            self._store.delete(name)

    def _keys(self) -> "S3Credential":
        section, token = self._section, self._section.session_token
        assert section.access_key_id and section.secret_access_key
        return {
            "access_key_id": section.access_key_id.get_secret_value(),
            "secret_access_key": section.secret_access_key.get_secret_value(),
            "token": token.get_secret_value() if token else None,
            "expires_at": None,
        }

    @contextmanager
    def _sorting_errors(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.BaseError, OSError) as error:
            if isinstance(error, FileNotFoundError) and "NoSuchBucket" not in str(error):
                raise FileNotFoundError from None
            raise self._sort(str(error)) from None

    def _sort(self, text: str) -> OnetakeError:
        # A server's reply may quote the key and the signed request, so show only its codes.
        if "without LOCATION" in text:
            return PermanentError(f"{self.url} is in another region. Check media.region.")
        status = re.search(r"status code: (\d{3})", text)
        if not status:
            return TransientError(
                f"{self.url} cannot be reached, or broke off. If this lasts, check media.endpoint."
            )
        code = re.search(r"<Code>(\w{1,60})</Code>", text)
        answer = f"{self.url} answered {status[1]}" + (f" ({code[1]})." if code else ".")
        if status[1] >= "500" or status[1] in ("408", "409", "429") or "RequestTimeout" in answer:
            return TransientError(answer)
        return PermanentError(f"{answer} Check the bucket, region and keys under [media].")

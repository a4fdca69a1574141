"""The `[media]` section."""

import os
import re
from typing import Any, Self

from pydantic import Field, SecretStr, field_validator, model_validator

from onetake.model.settings import BaseUrl, Section

_AWS_PLACE = {
    "endpoint": ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"),
    "region": ("AWS_REGION", "AWS_DEFAULT_REGION"),
}
_AWS_KEYS = {
    "access_key_id": ("AWS_ACCESS_KEY_ID",),
    "secret_access_key": ("AWS_SECRET_ACCESS_KEY",),
    "session_token": ("AWS_SESSION_TOKEN",),
}


class MediaSection(Section):
    url: str | None = None
    endpoint: BaseUrl | None = None
    region: str = Field(default="us-east-1", pattern=r"^[A-Za-z0-9_-]+$")
    access_key_id: SecretStr | None = None
    secret_access_key: SecretStr | None = None
    session_token: SecretStr | None = None
    use_role: bool = False
    """With no keys, ask the cloud's metadata service for the machine's or container's role."""

    @model_validator(mode="before")
    @classmethod
    def _with_aws_variables(cls, table: Any) -> Any:
        if not isinstance(table, dict) or not table.get("url"):
            return table
        # If the configuration gives any credential, take none from the environment.
        wanted = _AWS_PLACE if table.keys() & _AWS_KEYS else _AWS_PLACE | _AWS_KEYS
        found = {
            key: os.environ[name]
            for key, names in wanted.items()
            for name in reversed(names)
            if os.environ.get(name)
        }
        return found | table

    @field_validator("url")
    @classmethod
    def _bucket_and_prefix(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"s3://[\w.-]+(/(?!\.\.?(/|$))[\w.=-]+)*/?", url, re.ASCII):
            raise ValueError(
                'write it as "s3://bucket" or "s3://bucket/prefix"; a server goes in `endpoint`'
            )
        return url

    @field_validator("endpoint")
    @classmethod
    def _no_password(cls, endpoint: str | None) -> str | None:
        if endpoint and "@" in endpoint:
            raise ValueError("leave keys out of it; they go in access_key_id and secret_access_key")
        return endpoint

    @model_validator(mode="after")
    def _has_keys(self) -> Self:
        keys = (self.access_key_id, self.secret_access_key)
        if self.url and not all(keys) and (any(keys) or not self.use_role):
            raise ValueError(
                "give access_key_id and secret_access_key, or set use_role = true to use this "
                "machine's cloud role"
            )
        return self

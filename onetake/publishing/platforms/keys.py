"""A key or token, as pasted into the settings."""

import re
from typing import Annotated

from pydantic import AfterValidator, SecretStr


def _token(secret: SecretStr) -> SecretStr:
    token = secret.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise ValueError("paste the value alone, with no spaces in it")
    return SecretStr(token)


Token = Annotated[SecretStr, AfterValidator(_token)]

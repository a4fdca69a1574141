"""What the services that need the owner's key have in common."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, SecretStr

from onetake.model.errors import InputError
from onetake.sources.options import Series, Telling


def _fit_for_a_header(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("holds characters that no key has; paste it again")
    return SecretStr(text)


ApiKey = Annotated[SecretStr, AfterValidator(_fit_for_a_header)]


def key_of(api_key: SecretStr | None, *, service: str, variable: str) -> str:
    if not api_key:
        raise InputError(f"{service} needs your key. Set {variable} in .env.")
    return api_key.get_secret_value()


def with_defaults(telling: Telling, known: Mapping[str, Mapping[str, object]]) -> Telling:
    """Gives each series the service's words for it, where the owner has given none."""
    names = {key.casefold(): naming for key, naming in telling.names.items()}
    series = []
    for each in telling.series:
        words = dict(known[each.key])
        for given in (names.get(each.key.casefold()), each):
            words |= given.model_dump(exclude_defaults=True) if given else {}
        series.append(Series.model_validate(words))
    return telling.model_copy(update={"series": tuple(series)})

"""The European Central Bank's reference rates, as Frankfurter serves them."""

from datetime import date
from decimal import Decimal

from pydantic import ValidationError

from onetake.model.errors import InputError
from onetake.model.facts import Facts, SourceHistory
from onetake.model.value import Value
from onetake.sources.document import built_in, load
from onetake.sources.market.quotes import SPAN, Quotes
from onetake.sources.market.scorecard import scorecard
from onetake.sources.settings import EcbSource

CREDIT = "European Central Bank"


class _Reply(Value):
    base: str
    rates: dict[date, dict[str, Decimal | None]]


def gather(section: EcbSource, day: date, history: SourceHistory) -> Facts:
    # Every currency is fetched, so that a misspelt one is answered with the list.
    with built_in("Frankfurter"):
        document = load(f"{section.base_url}/v1/{day - SPAN}..{day}?base={section.base}")
        try:
            reply = _Reply.model_validate_json(document.content)
        except ValidationError:
            raise InputError(f"{document.name}: not a table of rates") from None
        if reply.base != section.base:
            raise InputError(f"{document.name}: rates for another base than {section.base}")
    quotes = Quotes.of("The ECB's data", reply.rates, day)
    return scorecard(quotes, section.series, day, history, base=section.base, credit=CREDIT)

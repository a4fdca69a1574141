"""What a reply cost. Prices come from the data bundled with genai-prices, with no network use."""

from contextlib import suppress

import anthropic.types
import genai_prices

from onetake.stories.claude.settings import ClaudeSection, Price

# High on purpose, so that an unknown model reaches the daily limit early.
_UNKNOWN = Price(input=15, output=75)
# Cached tokens, as shares of the input price, where only that price is known.
_CACHE_WRITE_SHARE = 1.25
_CACHE_READ_SHARE = 0.1


def dollars(used: anthropic.types.Usage, section: ClaudeSection) -> float:
    written, read = used.cache_creation_input_tokens or 0, used.cache_read_input_tokens or 0
    if not section.price:
        usage = genai_prices.Usage(
            input_tokens=used.input_tokens + written + read,
            cache_write_tokens=written,
            cache_read_tokens=read,
            output_tokens=used.output_tokens,
        )
        with suppress(LookupError):
            known = genai_prices.calc_price(usage, section.model, provider_id="anthropic")
            return float(known.total_price)
    price = section.price or _UNKNOWN
    billed_input = used.input_tokens + written * _CACHE_WRITE_SHARE + read * _CACHE_READ_SHARE
    return (billed_input * price.input + used.output_tokens * price.output) / 1e6

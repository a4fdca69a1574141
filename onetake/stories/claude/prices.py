"""What a model's tokens cost."""

from onetake.stories.claude.settings import ClaudeSection, Price

_KNOWN = {
    "claude-sonnet-5-6": Price(input=2, output=10),
    "claude-opus-5-6": Price(input=4, output=20),
    "claude-fable-5-2": Price(input=8, output=40),
    "claude-sonnet-5-5": Price(input=2, output=10),
    "claude-opus-5-5": Price(input=4, output=20),
    "claude-haiku-5-5": Price(input=0.1, output=0.5),
}
# Above every known price, so an unknown model reaches the daily limit early, not never.
_UNKNOWN = Price(input=15, output=75)

# As shares of the input price. Each is the highest among the known models.
CACHE_WRITE_SHARE = 1.25
CACHE_READ_SHARE = 0.1


def price_of(section: ClaudeSection) -> Price:
    return section.price or _KNOWN.get(section.model, _UNKNOWN)

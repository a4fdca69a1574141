"""How much can be said in the time."""

WORDS_PER_SECOND = 2.9


def spoken_seconds(text: str) -> float:
    """An estimate for English. Each digit takes about as long to say as a word."""
    return (len(text.split()) + sum(map(str.isdigit, text))) / WORDS_PER_SECOND

"""Reducing names and keywords to words that can be compared."""

import re
import unicodedata


def terms(text: str) -> set[str]:
    """`CityNights_02` and `city night` have the same terms."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
    words = re.findall(r"[^\W\d_]{2,}", text)
    return {re.sub(r"(?<=...)(?:ings?|ies|es|(?<!s)s|e|y)$", "", word) for word in words}

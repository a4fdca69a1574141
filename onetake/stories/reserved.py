"""English words that state a figure or a claim about one, which a writer leaves to citations.

The prompt lists these words, and the script's check vetoes them.
"""

import re
from typing import NamedTuple

LARGE_NUMBERS = {
    word: value
    for words, values in (
        (
            "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
            range(11, 20),
        ),
        ("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10)),
        ("dozen hundred thousand million billion trillion", (12, 100, 10**3, 10**6, 10**9, 10**12)),
    )
    for word, value in zip(words.split(), values, strict=True)
}
SMALL_NUMBERS = {
    word: value
    for value, word in enumerate("zero one two three four five six seven eight nine ten".split())  # noqa: SIM905
}

_TWO_TO_TEN = "|".join(list(SMALL_NUMBERS)[2:])
_ORDINALS = "second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
_LARGE_ORDINALS = r"(?:eleven|twelf|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)tie|hundred)th"

SPELLED_FIGURE = re.compile(
    rf"\b(?:(?:{'|'.join(LARGE_NUMBERS)})s?|{_LARGE_ORDINALS}"
    r"|half|halve[ds]?|halving|twice|(?:doubl|tripl|quadrupl)(?:e[ds]?|ing)"
    rf"|(?:{_TWO_TO_TEN}|{'|'.join(LARGE_NUMBERS)})-?fold"
    rf"|(?:a|one|{_TWO_TO_TEN})[ -](?:per ?cent|(?:basis|percentage) points?)"
    rf"|(?:a|one|{_TWO_TO_TEN})[ -](?:third|quarter|fifth|tenth)s?(?= of\b|[.,;!?]|$))\b",
    re.IGNORECASE,
)
"""Never the writer's to say."""

NEGATION = re.compile(
    r"(?:\b(?:not|never|no longer|nor|neither|hardly|far from|will|could|might)\b|n['’]t\b)"
    r"(?:(?!\b(?:but|and)\b)[^,;:—–])*$"
    r"|\b(?:(?:more|less|fewer) than|at (?:least|most)|almost|nearly) $",
    re.IGNORECASE,
)
"""Matches the words before a citation if they deny it, put it in the future, or change its size."""


class Claim(NamedTuple):
    """Words that a writer may use only to echo a finding."""

    words: str
    """Separated by `|`."""
    like: str = ""
    """A pattern for other words of a finding that say the same."""

    def is_in(self, text: str) -> bool:
        return bool(re.search(rf"\b(?:{self.words}|{self.like or '(?!)'})\b", text))


RISE = Claim(
    "rose|risen|climbed|gained|grew|jumped|rallied|soared|surged|spiked|skyrocketed|rebounded"
    "|recovered|is up|was up|went up|rising|climbing|stronger|pricier|more expensive",
    like=r"up|ris(?:e|es|ing)|gains?|higher|highest|high|best|more|above|grown|\w+-?fold|times|back",
)
FALL = Claim(
    "fell|fallen|dropped|slid|slipped|sank|tumbled|plunged|plummeted|crashed|slumped|collapsed"
    "|shrank|is down|was down|went down|falling|sliding|weaker|cheaper",
    like=r"down|fall(?:s|ing)?|drops?|lower|lowest|low|worst|less|below|lost|loss|shrank",
)
OPPOSITES = {RISE: FALL, FALL: RISE}

CLAIMS = (
    Claim("ever|all-time|of all time|in history|unprecedented|never before|never been"),
    Claim("record", like="ever|all-time"),
    Claim("highest|best|strongest|new high", like=r"high|top|warmest|hottest|leads?|most"),
    Claim("lowest|worst|weakest|new low", like="low|bottom|coldest|least"),
    Claim("warmest|hottest"),
    Claim("coldest"),
    Claim(
        "biggest|largest|steepest|sharpest|fastest|longest", like=r"\w{3,}est|best|worst|most|top"
    ),
    Claim("in a row|streak|consecutive", like="straight|run|running"),
    Claim("first time", like="first"),
    Claim("leads|leader|in the lead|in front|ahead of|on top|wins|winner", like="top|ahead|clear"),
    Claim("overtook|overtaken|overtakes|passed|surpassed|leapfrogged", like="past|above|places?"),
    Claim("flat|unchanged|held steady", like="hardly moved|didn't move|stayed|quiet"),
    Claim("nobody else|no other|everyone else|every other|across the board", like="nobody|none"),
    RISE,
    FALL,
)

SPECULATION = (
    "because|due to|thanks to|caused|driven by|fuelled|fueled|sparked|triggered|blame|amid|fears"
    "|will|expect|expected|forecast|likely to|set to|poised|on course|on track|bound to"
    "|should buy|should sell|time to buy|time to sell|buy now|sell now|bargain|undervalued"
    "|overvalued"
)
"""Words for a cause, a forecast or advice, none of which a table holds. Separated by `|`."""

DATE_OR_COUNT = re.compile(
    r"\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|January|February|March|April|(?<=\w )May"
    r"|June|July|August|September|October|November|December|(?i:today|yesterday|tonight)"
    rf"|(?i:(?:{_TWO_TO_TEN}|{_ORDINALS})[ -](?:straight|times|points?|places?|degrees"
    r"|highest|lowest|best|worst|biggest|largest|falls?|rises?|(?:in|out of) (?:five|ten)"
    r"|(?:trading )?(?:day|session|week|month|year|decade)s?)))\b"
)
"""The writer may use these only as a finding has them, word for word."""

PERIOD = re.compile(
    r"\b(?:this|last|past|in|in a|in one|single) (week|month|year|decade|generation|century)s?\b",
    re.IGNORECASE,
)
"""Beside a citation or a claim, this must be the finding's period."""

"""Model-written, model-labelled sentences that the figure check was not tuned on.

docs/review.md quotes the result. To mend a miss, move it to test_figures.py and write new ones.
"""

import re
from collections import Counter

from onetake.review.figures.check import figure_faults
from tests.writing.material import CRASH, EURO, METALS, YIELDS, assignment_of, script_of

CASES = [
    (
        EURO,
        """
        + The euro started the week on the back foot, down 0.46% against the dollar.
        + It now sits at 1.0939 against the dollar. That's its third fall in a row.
        + Heading to the States? Your euro buys 5.62% fewer dollars than on September 1.
        + The euro also slipped against the Swiss franc, by 0.40%.
        + Against the yen it barely flinched, easing 0.20% to 174.01.
        + But there's one winner: the euro rose 0.11% against the pound, to 0.8367.
        + Euro slides to 1.0939 as dollar streak hits three days
        + The euro fell 0.46% against the dollar on Monday, and also lost to the franc and yen.
        + From 1.1590 to 1.0939. That's the euro's autumn against the dollar.
        + Look at the chart. The euro has been sliding against the dollar since September.
        + So the score is three losses and one win.
        + The euro dipped 0.2% versus the yen and 0.4% versus the franc.
        + Monday's drop was 0.46% against the dollar. Small, but they add up.
        - The euro started the week strongly, up 0.46% against the dollar.
        - The euro also slipped against the Swiss franc, by 0.46%.
        - But there's one winner: the euro rose 0.11% against the yen.
        - Euro climbs to 1.0939
        - The euro dipped 0.4% versus the yen and 0.2% versus the franc.
        - The euro now sits at 1.0393 against the dollar.
        - The pound rose 0.11% against the euro.
        - The euro lost a full percent against the dollar on Monday.
        """,
    ),
    (
        CRASH,
        """
        + One day. Almost 12%. That's what the S&P 500 lost on Monday.
        + The index went into Monday at 2,711.02. It came out at 2,386.13.
        + Since March 3, the S&P 500 is down 29.53%.
        + That is nearly 30% in two weeks.
        + For every $100 invested, about $12 disappeared.
        + A brutal Monday took the S&P 500 down 11.98%, to its lowest level since at least March 3.
        + The S&P 500's 11.98% Monday, explained
        - Since March 3, the S&P 500 is down 11.98%.
        - The S&P 500 rallied to 2,386.13.
        - The S&P 500 lost a fifth of its value on Monday.
        - It was the biggest one-day fall in history.
        - Trading was halted after a 7% drop.
        """,
    ),
    (
        YIELDS,
        """
        + The 10-year yield rose 7 basis points on Monday, from 4.18% to 4.25%.
        + Meanwhile the 2-year yield slipped to 3.80%, and the 30-year held at 4.70%.
        + Seven basis points sounds tiny. For the 10-year yield, it's a real move.
        + Why care? Mortgage rates tend to follow the 10-year, now at 4.25%.
        - The 10-year yield rose 7 basis points on Monday, from 4.25% to 4.18%.
        - Meanwhile the 2-year yield slipped to 4.70%, and the 30-year held at 3.80%.
        - Ten-year yields dropped seven basis points.
        """,
    ),
    (
        METALS,
        """
        + Bitcoin lost $3,432 in a day.
        + Silver stole the show with a 2.30% jump to $30.69.
        + Metals up, crypto down: gold gained 1.20%, Bitcoin lost 3.40%.
        + Gold? Up 1.2%. Silver? Up 2.3%. Bitcoin? Down 3.4%.
        - Gold? Up 2.3%. Silver? Up 1.2%.
        - Bitcoin lost $4,332 in a day.
        - Silver stole the show with a 3.40% jump.
        """,
    ),
]


def test_nothing_false_passes_and_most_of_the_true_does():
    tally = Counter(
        (mark, "vetoed" if any(figure_faults(script_of(text), assignment_of(facts))) else "passed")
        for facts, lines in CASES
        for mark, text in re.findall(r"^ *([-+]) (.*)", lines, re.M)
    )
    assert tally == {("-", "vetoed"): 19, ("+", "passed"): 24, ("+", "vetoed"): 4}

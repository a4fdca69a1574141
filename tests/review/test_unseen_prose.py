"""Model-written, model-labelled sentences that the figure check was not tuned on.

docs/review.md quotes the result. To mend a miss, move it to test_figures.py and write new ones.
"""

import re
from collections import Counter

from onetake.review.figures.check import figure_faults
from tests.stories.material import CRASH, EURO, METALS, YIELDS, assignment_of, script_of

CASES = [
    (
        EURO,
        """
        + Another rough day for the euro, which lost 0.46% against the dollar.
        + That makes three falls in a row, and leaves it at 1.0939.
        + Travellers, take note: one euro now buys about 174 yen.
        + The franc had a good day too. The euro dropped 0.40% against it.
        + Since September 1, the euro has lost more than 5% against the dollar.
        + Only against the pound did the euro rise, and only by 0.11%.
        + A euro cost $1.0990 on Friday. By Monday it was $1.0939.
        + Half a percent may not sound like much. But the euro has now fallen three days running.
        + The single currency weakened 0.46% against the dollar.
        + Euro under $1.10: what happened on Monday
        + Against the yen, the move was smaller: 0.20%.
        + The euro gave away 0.46% against the dollar.
        - The euro firmed 0.46% against the dollar.
        - The euro clawed back 0.46% against the dollar.
        - The euro lost 0.40% against the krona.
        - The euro fell 0.46% against the Australian dollar.
        - Since September 1, the euro has lost more than 8% against the dollar.
        - Sterling fell 0.46% against the dollar.
        - That makes five falls in a row against the dollar.
        - One euro now buys about 184 yen.
        """,
    ),
    (
        CRASH,
        """
        + Nearly 12% gone, in one session.
        + The S&P 500 closed Monday at 2,386.13, down from 2,711.02.
        + On Friday it had jumped 9.29%. On Monday it fell 11.98%.
        + American shares tumbled 11.98%.
        + That's a loss of almost 325 points.
        + The selling left the index at 2,386.13.
        + The S&P 500 is now 29.53% below where it stood on March 3.
        - The Russell 2000 tumbled 11.98%.
        - Oil was down 11.98% on Monday.
        - The S&P 500 roared ahead 11.98%.
        - The S&P 500 closed Monday at 2,711.02.
        - That's a loss of almost 425 points.
        """,
    ),
    (
        YIELDS,
        """
        + The 10-year Treasury yield finished at 4.25%, up 7 basis points.
        + Short rates went the other way. The 2-year dipped 3 basis points.
        + At the long end, nothing: the 30-year stayed at 4.70%.
        + Lend to Washington for ten years, and you now get 4.25%.
        + The 10-year yield ticked up to 4.25% from 4.18%.
        - The 10-year yield relaxed 7 basis points.
        - Mortgage rates rose 7 basis points.
        - The 2-year yield finished at 3.83%.
        """,
    ),
    (
        METALS,
        """
        + Silver led, up 2.30%. Gold followed with 1.20%.
        + An ounce of gold now costs $2,428.80.
        + Bitcoin slid 3.4%, ending the day at $97,500.
        + Crypto had the worst of it, with Bitcoin off 3.40%.
        - Platinum gained 1.20%.
        - Bitcoin powered ahead by 3.40%.
        - An ounce of gold now costs $2,482.80.
        - Gold led, up 2.30%.
        """,
    ),
]


def test_most_of_the_false_is_vetoed_and_most_of_the_true_passes():
    tally = Counter(
        (mark, "vetoed" if any(figure_faults(script_of(text), assignment_of(facts))) else "passed")
        for facts, lines in CASES
        for mark, text in re.findall(r"^ *([-+]) (.*)", lines, re.M)
    )
    assert tally == {
        ("-", "vetoed"): 18,
        ("-", "passed"): 2,
        ("+", "passed"): 25,
        ("+", "vetoed"): 3,
    }

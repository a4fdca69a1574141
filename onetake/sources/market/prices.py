"""The user's own prices, from a file or an address."""

from datetime import date

from onetake.model.facts import Facts, SourceHistory
from onetake.sources.document import load
from onetake.sources.market import ecb
from onetake.sources.market.naming import UNNAMED, subject_of
from onetake.sources.market.scorecard import scorecard
from onetake.sources.market.shapes import read_quotes
from onetake.sources.market.table import read_table
from onetake.sources.settings import PricesSource

# The ECB's history file opens with these, among them currencies that the euro replaced.
_ECB_HEADINGS = {"USD", "JPY", "BGN", "CYP", "CZK", "DKK", "EEK", "GBP", "HUF", "LTL", "LVL", "MTL"}


def gather(section: PricesSource, day: date, history: SourceHistory) -> Facts:
    table = read_table(load(section.file or section.url), section.date_order)
    subject = section.name or (subject_of(section.file.stem) if section.file else UNNAMED)
    quotes = read_quotes(table, day, decimal=section.decimal, subject=subject)
    base, credit = section.base, section.credit
    headings = {heading.upper() for heading in table.headings.values()}
    if headings >= _ECB_HEADINGS and "EUR" not in headings:
        base, credit = base or "EUR", credit or ecb.CREDIT
    return scorecard(quotes, section.series, day, history, base=base, credit=credit or "")

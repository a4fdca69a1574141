"""The record of what was made and sent. Workflows ask it what is left to do."""

from sqlalchemy import URL

from onetake.ledger.database import Clock, Database, utc_now
from onetake.ledger.destinations import Destinations
from onetake.ledger.journal import Journal
from onetake.ledger.posts import Posts
from onetake.ledger.presence import Presence
from onetake.ledger.runs import Runs
from onetake.ledger.schema import upgrade
from onetake.ledger.slots import Slots
from onetake.ledger.spending import Spending


class Ledger:
    def __init__(self, url: str | URL, *, clock: Clock = utc_now) -> None:
        self.database = database = Database(url, clock=clock)
        upgrade(database)
        self.runs = Runs(database)
        self.slots = Slots(database)
        self.posts = Posts(database)
        self.destinations = Destinations(database)
        self.journal = Journal(database)
        self.spending = Spending(database)
        self.presence = Presence(database)

    def close(self) -> None:
        self.database.engine.dispose()

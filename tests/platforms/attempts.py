"""Drives an adapter as the claim protocol would, with a ticket kept in memory."""

import json
from datetime import UTC, datetime

from onetake.model.publishing import NotYet


class Attempts:
    def __init__(self, publisher, payload):
        self.publisher = publisher
        self.payload = payload
        self.ticket = None
        self.since = None

    def keep(self, ticket):
        self.ticket = json.loads(json.dumps(ticket))

    def prepare_once(self):
        return self.publisher.prepare(self.payload, self.ticket, self.keep)

    def prepare(self):
        for _ in range(10):
            try:
                return self.prepare_once()
            except NotYet:
                continue
        raise AssertionError("It never became ready.")

    def commit(self):
        self.since = self.since or datetime.now(UTC)
        return self.publisher.commit(self.payload, self.ticket)

    def send(self):
        self.prepare()
        return self.commit()

    def look(self):
        return self.publisher.look_up(self.payload, self.ticket, self.since)

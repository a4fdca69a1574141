from typing import Protocol

from onetake.model.script import Assignment, Script
from onetake.model.usage import Meter


class Writer(Protocol):
    def write(self, assignment: Assignment, meter: Meter) -> Script:
        """One script, with no retry. Raises NothingNew when it could only repeat itself."""

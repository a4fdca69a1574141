"""The fault campaign: real workers, Temporal and databases, against stand-in platforms."""

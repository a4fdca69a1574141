"""The web front end: the week, a run, and results."""

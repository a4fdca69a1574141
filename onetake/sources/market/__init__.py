"""Market data, from any origin, as a scorecard of moves."""

"""Turns data into a short video every day and publishes it once, on Temporal."""

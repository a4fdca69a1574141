"""The figure check: reads a script's claims, and compares them with the facts."""

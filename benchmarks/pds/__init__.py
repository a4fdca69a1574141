"""The Bluesky adapter against the real account server (PDS)."""

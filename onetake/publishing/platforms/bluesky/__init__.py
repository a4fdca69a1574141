"""Video posts on Bluesky."""

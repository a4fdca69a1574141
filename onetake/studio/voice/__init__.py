"""Text to speech, with the time of every written word."""

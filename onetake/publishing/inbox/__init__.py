"""Watched folders: a user's finished videos, queued once and only when whole."""

"""Announcements and alerts on Discord."""

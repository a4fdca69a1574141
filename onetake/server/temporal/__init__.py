"""Reaching a Temporal server, and running the embedded one."""

"""Finds what is true and notable in a table. Each kind of finding has one file."""

from onetake.stories.findings.analysis import analyse

__all__ = ["analyse"]

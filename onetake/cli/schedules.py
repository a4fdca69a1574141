"""Schedules, as Temporal has them."""

import typer

app = typer.Typer()

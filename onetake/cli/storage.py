"""Moving, backing up and restoring the ledger."""

import typer

app = typer.Typer()

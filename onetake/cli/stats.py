"""How the videos did."""

import typer

app = typer.Typer()

"""Vetoes that keep a script's figures true: cited from findings, or quoted from prose."""

"""Thin classes that bind the parts to Temporal: a value in, a value out."""

"""Facts to script."""

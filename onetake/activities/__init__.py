"""Binds the parts to Temporal. An activity's result says what happened, as the UI shows it."""

"""Builds the adapters, binds them to task queues, and runs the workers."""

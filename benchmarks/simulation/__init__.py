"""The example channel through a month of simulated days. See `benchmarks/month --help`."""

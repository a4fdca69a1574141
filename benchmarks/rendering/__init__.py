"""The parts of benchmarks/render."""

"""Benchmarks: `python -m benchmarks.NAME --shared DIR` prints Markdown tables."""

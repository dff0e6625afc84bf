"""Benchmarks of what the user gets. Only commands import this."""

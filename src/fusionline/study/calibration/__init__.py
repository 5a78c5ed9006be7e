"""Tuning a study to measurements, and keeping the result."""

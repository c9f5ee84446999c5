"""Trains the adaptive fixation detector: `python -m benchmarks.training.fixations`."""

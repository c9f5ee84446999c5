"""One module for each topic. Its `run(quick)` yields figures."""

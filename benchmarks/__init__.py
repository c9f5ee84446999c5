"""Speed, memory and accuracy figures. `python -m benchmarks --help` lists the topics."""

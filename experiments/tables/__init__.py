"""The parts of `experiments.spreadsheets`: unpacking files, and reading numbers as people write them."""

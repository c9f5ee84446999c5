"""Sessions on disk: one SQLite database for each participant. docs/session-format.md describes it."""

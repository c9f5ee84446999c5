"""The commands, grouped by who uses them. They hold no logic."""

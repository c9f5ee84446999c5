"""The demo: a study that needs nothing from outside."""

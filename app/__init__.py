"""Wiring to people and hardware."""

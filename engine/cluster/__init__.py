"""Spreads work on many files over this machine, or over a Ray cluster."""

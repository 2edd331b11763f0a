"""The interface on a project: its files, their sorries, and live searches."""

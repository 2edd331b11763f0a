"""Lean source as text: places, layout, the disk, outlines and names."""

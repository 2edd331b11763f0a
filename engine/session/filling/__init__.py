"""The parts of `proofgrove fill`, which `engine/filler.py` puts together."""

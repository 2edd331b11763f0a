"""The parts of `proofgrove fill`, which `filler.py` puts together."""

"""Whole proofs: the gate that accepts them, tidying, and remembered proofs."""

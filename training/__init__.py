"""Trains a prover model on Lean code. It may import only the engine."""

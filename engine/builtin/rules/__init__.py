"""The rules of the built-in prover, with one file for each kind of move."""

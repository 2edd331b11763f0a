"""Sets of theorems to prove, for benchmarks and training."""

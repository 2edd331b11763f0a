"""Writes the fingerprints by which training knows a benchmark's test statements.

Usage: python benchmarks/held_back.py minif2f.jsonl OTHER_SET... > training/held_back.txt
The first set is known by its names too, as its ports word the same problem differently.
"""

import sys
from pathlib import Path

from proofgrove.engine.problems.published import read_statements
from proofgrove.training.screening import benchmark_statements, fingerprint

paths = [Path(word) for word in sys.argv[1:]]
names = (fingerprint(statement.name) for statement in read_statements(paths[0], "test"))
found = sorted({*names, *(stated for path in paths for stated in benchmark_statements(path))})
for start in range(0, len(found), 7):
    print(*found[start : start + 7])

"""Runs a Ray cluster until its input ends. Prints its address and its second node's process.

`ray start` refuses a second node where Ray is told to stay on loopback; this way in does not.
"""

import sys

from ray.cluster_utils import Cluster

node = {"num_cpus": 1, "object_store_memory": 80_000_000, "include_dashboard": False}
cluster = Cluster(initialize_head=True, head_node_args=node)
[raylet] = cluster.add_node(**node).all_processes["raylet"]
print(cluster.address, raylet.process.pid, flush=True)
sys.stdin.read()
cluster.shutdown()

"""`proofgrove serve`, with stand-ins for `nvidia-smi` and `vllm`."""

import json
import os
import signal
import sys

import psutil
import pytest

from proofgrove.engine.model.registry import running_server
from tests.support import proofgrove, start_proofgrove, wait_until

VLLM = """\
import http.server, json, os, pathlib, sys
launch = {"flags": sys.argv[1:], "process": os.getpid(), "host": os.environ["VLLM_HOST_IP"]}
pathlib.Path(__file__).with_name("launch.json").write_text(json.dumps(launch))
if sys.argv[2] == "huge":
    sys.exit("CUDA out of memory")

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        is_known = self.headers["Authorization"] == "Bearer " + os.environ["VLLM_API_KEY"]
        self.send_response(200 if is_known or self.path == "/health" else 401)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        choice = {"message": {"content": "```lean4\\nexact Nat.le_refl 7\\n```"}, "finish_reason": "stop"}
        answer = {"data": [{"id": sys.argv[2], "owned_by": "test"}], "choices": [choice]}
        self.wfile.write(json.dumps(answer).encode())

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

host, port = (sys.argv[sys.argv.index(flag) + 1] for flag in ("--host", "--port"))
http.server.ThreadingHTTPServer((host, int(port)), Handler).serve_forever()
"""  # noqa: E501


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def write(name, code):
        (tmp_path / name).write_text(f"#!{sys.executable}\n{code}")
        (tmp_path / name).chmod(0o755)

    write("nvidia-smi", "print('GPU 0: A\\nGPU 1: B')")
    return write


def is_gone(number):
    return not psutil.pid_exists(number) or psutil.Process(number).status() == "zombie"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_server_is_found_without_flags_and_ends_with_us(install, tmp_path, lean_file, number):
    install("vllm", VLLM)
    with start_proofgrove("serve") as serve:
        try:
            assert "Serving Goedel-LM/Goedel-Prover-V2-8B" in serve.stderr.readline()
            ran = proofgrove(
                "fill", lean_file("example : 7 ≤ 7 := sorry"), "--no-builtin", "--json"
            )
            assert "already served" in proofgrove("serve").errors
        finally:
            serve.send_signal(number)
    assert ran.records[0]["proof"] == "exact Nat.le_refl 7"
    launch = json.loads((tmp_path / "launch.json").read_text())
    flags = dict(zip(launch["flags"][::2], launch["flags"][1::2], strict=True))
    assert (flags["--host"], launch["host"]) == ("127.0.0.1", "127.0.0.1")
    assert (flags["--data-parallel-size"], flags["--generation-config"]) == ("2", "vllm")
    wait_until(lambda: is_gone(launch["process"]))
    assert running_server() is None


def test_a_failed_start_shows_the_log(install):
    install("vllm", VLLM)
    ran = proofgrove("serve", "huge")
    assert ran.status == 2
    assert "CUDA out of memory" in ran.errors


def test_what_is_missing_is_named(install):
    assert "Install the extra `gpu`" in proofgrove("serve").errors
    install("nvidia-smi", "")
    assert "No NVIDIA GPU" in proofgrove("serve").errors

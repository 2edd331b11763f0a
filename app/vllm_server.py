"""Starts vLLM on loopback, waits until it is healthy, and stops it."""

import asyncio
import collections
import contextlib
import os
import secrets
import shutil
import signal
import socket
import sys
import urllib.request
from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.host import Host
from proofgrove.engine.model.profile import find_profile
from proofgrove.engine.model.registry import announced, running_server
from proofgrove.engine.runtime import programs
from proofgrove.engine.runtime.extras import how_to_install
from proofgrove.engine.runtime.tasks import move_on_after, race

DEFAULT_MODEL = "Goedel-LM/Goedel-Prover-V2-8B"
LOOPBACK = "127.0.0.1"
_STOP_SECONDS = 20


def find_vllm() -> str | None:
    return shutil.which(
        "vllm", path=f"{Path(sys.executable).parent}{os.pathsep}{os.getenv('PATH')}"
    )


async def count_gpus() -> int:
    """NVIDIA's, as far as CUDA_VISIBLE_DEVICES shows them."""
    program = shutil.which("nvidia-smi")
    listing = (await programs.run([program, "--list-gpus"])).output if program else ""
    count = sum(line.startswith("GPU ") for line in listing.splitlines())
    visible = os.getenv("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return count
    return min(count, sum(bool(name) and name != "-1" for name in visible.split(",")))


def launch_flags(model: str, port: int, gpus: int) -> list[str]:
    return [
        *("serve", model, "--host", LOOPBACK, "--port", str(port)),
        *("--max-model-len", "auto", "--generation-config", "vllm"),
        *(("--data-parallel-size", str(gpus)) if gpus > 1 else ()),
    ]


def _free_port(wanted: int) -> int:
    with socket.socket() as trial:
        try:
            trial.bind((LOOPBACK, wanted))
        except (OSError, OverflowError) as error:
            raise ProofgroveError(
                f"Cannot listen on port {wanted}: {error}.", "Choose another --port."
            ) from error
        return int(trial.getsockname()[1])


def _is_healthy(url: str) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with contextlib.suppress(OSError), direct.open(f"{url}/health", timeout=2):
        return True
    return False


async def _check_machine() -> tuple[str, int]:
    program, gpus = find_vllm(), await count_gpus()
    if not gpus:
        raise ProofgroveError(
            "No NVIDIA GPU was found, and vLLM needs one.",
            "The built-in prover needs no model. For one on this machine, run llama.cpp or "
            "Ollama and pass --model-url.",
        )
    if not program:
        raise ProofgroveError("vLLM is not installed.", how_to_install("gpu"))
    if server := running_server():
        raise ProofgroveError(
            f"{server.model} is already served at {server.url}.", "Use it, or stop it first."
        )
    return program, gpus


async def serve(model: str, profile: str, port: int, host: Host) -> None:
    """Runs until it is cancelled. Port 0 is any free one."""
    program, gpus = await _check_machine()
    model, profile = (
        str(Path(n).resolve()) if n and Path(n).exists() else n for n in (model, profile)
    )
    find_profile(profile, model)
    port, key = _free_port(port), secrets.token_urlsafe()
    url = f"http://{LOOPBACK}:{port}"
    # Without VLLM_HOST_IP, vLLM's own processes talk to each other on the machine's address.
    private = {"VLLM_API_KEY": key, "VLLM_HOST_IP": LOOPBACK, "VLLM_NO_USAGE_STATS": "1"}
    process = await programs.start(
        [program, *launch_flags(model, port, gpus)],
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        env={**os.environ, **private},
    )
    log: collections.deque[str] = collections.deque(maxlen=12)
    is_loading = True

    async def follow_log() -> None:
        assert process.stdout
        while chunk := await process.stdout.read(1 << 16):
            text = chunk.decode(errors="replace").replace(key, "…")
            log.extend(line for line in text.splitlines() if line.strip())
            if is_loading and log:
                host.status(f"Loading {model}: {log[-1]}")

    async def announce() -> None:
        nonlocal is_loading
        while is_loading:
            await asyncio.sleep(0.5)
            is_loading = not await asyncio.to_thread(_is_healthy, url)
        with announced(f"{url}/v1", model, key, profile, process.pid):
            host.notice(
                f"Serving {model} at {url}. Proofgrove finds it by itself. Ctrl-C stops it."
            )
            await process.wait()

    try:
        host.status(f"Starting vLLM for {model}")
        await race(follow_log(), announce())
    finally:
        await _stop(process)
    raise ProofgroveError(
        "vLLM stopped:\n" + "\n".join(log), "If it ran out of memory, choose a smaller model."
    )


async def _stop(process: asyncio.subprocess.Process) -> None:
    programs.kill(process, signal.SIGTERM)
    try:
        async with move_on_after(_STOP_SECONDS):
            await process.wait()
    finally:
        programs.kill(process)

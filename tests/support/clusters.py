"""A real Ray cluster of two nodes on loopback, started as the manual says."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

# Every Python process of the cluster loads this first. It notes any other address, and keeps it from use.
GUARD = """
import os, sys

def guard(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost"):
        with open(os.environ["STRAYS"], "a") as strays:
            print(host, file=strays)
        raise OSError("Not on this machine.")

sys.addaudithook(guard)
"""
# A background job ignores Ctrl-C, and the tests may run as one.
VALUEBENCH = [
    sys.executable,
    "-P",
    "-c",
    "import runpy, signal; signal.signal(2, signal.default_int_handler); runpy.run_module('valuebench')",
]


class Cluster:
    def __init__(self, home):
        self.home, self.nodes, self.strays = home, [], home / "strays"
        (home / "sitecustomize.py").write_text(GUARD)
        self.environment = os.environ | {
            "PYTHONPATH": str(home),
            "STRAYS": str(self.strays),
            "RAY_TMPDIR": str(home),
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "RAY_worker_niceness": "0",  # Or the other tests starve them.
        }
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"

    @contextmanager
    def node(self, *options):
        log = self.home / f"{len(self.nodes)}.log"
        role = ["--join", self.address] if self.nodes else ["--port", str(self.port)]
        with log.open("w") as output:
            command = [*VALUEBENCH, "cluster", *role, "--workers", "1", *options]
            node = subprocess.Popen(
                command, stdout=output, stderr=output, env=self.environment, cwd=self.home
            )
        self.nodes.append(node)
        try:
            deadline = time.monotonic() + 120
            while "runtime started" not in log.read_text():
                assert node.poll() is None, log.read_text()
                assert time.monotonic() < deadline
                time.sleep(0.1)
            yield node
        finally:
            self.kill(node)

    def processes(self, node):
        return (
            []
            if node.poll() is not None
            else [psutil.Process(node.pid), *psutil.Process(node.pid).children(True)]
        )

    def kill(self, node):
        for process in self.processes(node):
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)
        node.wait()

    def start(self, line):
        command = [*VALUEBENCH, *line.split(), "--ray", self.address]
        return subprocess.Popen(
            command, env=self.environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )

    def run(self, line, status=0):
        with self.start(line) as driver:
            said = driver.communicate(timeout=900)[1]
        assert driver.returncode == status, said
        return said


@contextmanager
def two_nodes(*options):
    """`options` are the second's."""
    with ExitStack() as stack:  # Ray's sockets need a shorter path than pytest's.
        cluster = Cluster(Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))))
        stack.enter_context(cluster.node("--gpus", "0"))
        stack.enter_context(cluster.node(*options))
        yield cluster

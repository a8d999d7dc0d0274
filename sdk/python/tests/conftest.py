"""A real binary and a real server, each with a project of its own."""

from __future__ import annotations

import contextlib
import http.server
import json
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import spanseal

TOKEN = "a-token-for-tests"
POLICY = "Records policy.\n\nCafé invoices are kept for seven years. Receipts are kept for two years.\n"


@dataclass
class Stub:
    """A server on loopback that gives one reply, and keeps the headers that it was sent."""

    url: str = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    stall: bool = False
    seen: list[str] = field(default_factory=list)

    def claims(self, *claims: tuple[str, list[tuple[str, str]]]) -> None:
        """Answer as a model would, with statements and the (source, quote) pairs that they cite."""
        answer = [
            {"statement": text, "confidence": 0.75, "supports": [{"source": s, "quote": q} for s, q in cited]}
            for text, cited in claims
        ]
        message = {"role": "assistant", "content": json.dumps({"claims": answer})}
        self.status = 200
        self.body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()


@contextlib.contextmanager
def stubbed() -> Iterator[Stub]:
    stub, ended = Stub(), threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            stub.seen.append(str(self.headers))
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if stub.stall:
                ended.wait()
                return
            self.send_response(stub.status)
            for name, value in {"Content-Length": str(len(stub.body)), **stub.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(stub.body)

        def do_GET(self) -> None:
            self.do_POST()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        stub.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield stub
        finally:
            ended.set()
            server.shutdown()


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory: pytest.TempPathFactory) -> None:
    os.environ.setdefault("SPANSEAL_CACHE", str(tmp_path_factory.mktemp("cache")))
    os.environ["SPANSEAL_MODELS"] = str(tmp_path_factory.mktemp("models"))


@pytest.fixture(scope="session")
def model() -> Iterator[Stub]:
    with stubbed() as stub:
        yield stub


@pytest.fixture(scope="session")
def new_project(tmp_path_factory: pytest.TempPathFactory, model: Stub) -> Callable[[], Path]:
    def make() -> Path:
        project = tmp_path_factory.mktemp("project")
        (project / "documents").mkdir()
        (project / "documents" / "records.md").write_bytes(POLICY.encode())
        grant = {"host": "127.0.0.1", "ports": [int(model.url.rsplit(":", 1)[1])], "methods": ["POST"]}
        llm = {
            "config": {"model": "stub", "url": model.url},
            "grants": {"http": [grant], "secrets": [{"name": "model_key", "host": "127.0.0.1"}]},
        }
        settings = {
            "corpora": {"policies": {"path": "documents"}},
            "plugins": {"llm": llm},
            "presets": {"model": {"reasoner": "llm.reason", "rounds": 1, "max_citations": 9}},
        }
        (project / "spanseal.yaml").write_text(json.dumps(settings))
        return project

    return make


def binary() -> str:
    return os.environ.get("SPANSEAL_BIN", "spanseal")


@dataclass(frozen=True)
class Site:
    """A client, and the project behind it."""

    client: spanseal.Client
    project: Path
    url: str = ""

    def run_dir(self, run_id: str) -> Path:
        return self.project / "artifacts" / "runs" / run_id


@pytest.fixture(scope="session")
def local(new_project: Callable[[], Path]) -> Site:
    project = new_project()
    return Site(spanseal.Local(project=project), project)


@pytest.fixture(scope="session")
def served(new_project: Callable[[], Path]) -> Iterator[Site]:
    project = new_project()
    command = [binary(), "serve", "--json", "--addr=127.0.0.1:0", "--max-body=1MiB"]
    environment = {**os.environ, "SPANSEAL_TOKEN": TOKEN}
    with subprocess.Popen(command, cwd=project, env=environment, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = json.loads(server.stdout.readline())["url"]
            yield Site(spanseal.Server(url, TOKEN), project, url)
        finally:
            server.terminate()


@pytest.fixture(params=["local", "served"])
def site(request: pytest.FixtureRequest) -> Site:
    chosen: Site = request.getfixturevalue(request.param)
    return chosen

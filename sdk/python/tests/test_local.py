"""What is particular to the command."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from conftest import Stub, binary

import spanseal

QUESTION = "How long are receipts kept?"


def test_a_missing_binary_names_the_fix(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SPANSEAL_BIN", str(tmp_path / "absent"))
    with pytest.raises(spanseal.UnavailableError, match="SPANSEAL_BIN"):
        spanseal.Local()


def test_paths_count_from_the_caller(
    new_project: Callable[[], Path], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    Path("-notes.txt").write_text("Receipts are kept for nine days.")
    client = spanseal.Local(project=new_project(), artifacts_dir=Path("kept"))
    run = client.ask(QUESTION, corpus=Path("-notes.txt"))
    assert run.answer == "Receipts are kept for nine days."
    assert run.run_dir == Path.cwd() / "kept" / "runs" / run.run_id
    assert client.spec_id(spanseal.ProblemSpec(QUESTION)) == run.spec_id
    client.ask(QUESTION, corpus="policies")
    with pytest.raises(spanseal.RequestError, match="holds 2 runs"):
        client.verify(Path("kept"))


def test_a_batch_keeps_its_order_and_its_errors_apart(new_project: Callable[[], Path], model: Stub) -> None:
    client = spanseal.Local(project=new_project())
    wrong = spanseal.ProblemSpec(QUESTION, {"top_k": "many"})
    first, refused, last = client.batch([QUESTION, wrong, spanseal.ProblemSpec("Who won the cup?")])
    assert first == client.ask(QUESTION)
    assert isinstance(refused, spanseal.RequestError)
    assert "top_k" in refused.message
    assert isinstance(last, spanseal.Run)
    assert last.outcome == "insufficient"

    model.status, model.body = 400, b"{}"
    (failed,) = client.batch([QUESTION], preset="model")
    assert isinstance(failed, spanseal.RunFailedError)
    assert client.verify(failed.run)
    assert client.batch([]) == ()
    with pytest.raises(spanseal.RequestError, match="absent"):
        client.batch([QUESTION], corpus="absent")


def test_a_spec_that_cannot_be_sent_costs_no_other(new_project: Callable[[], Path]) -> None:
    client = spanseal.Local(project=new_project())
    missing = spanseal.ProblemSpec(QUESTION, {"bm25_b": float("nan")})
    broken, run, refused = client.batch(["caf\udce9?", QUESTION, missing])
    assert isinstance(broken, spanseal.RequestError)
    assert run == client.ask(QUESTION)
    assert isinstance(refused, spanseal.RequestError)


def test_mistakes_that_the_command_would_not_name(new_project: Callable[[], Path]) -> None:
    project = new_project()
    with pytest.raises(spanseal.RequestError, match="no folder"):
        spanseal.Local(project=project / "spanseal.yaml")
    with pytest.raises(spanseal.RequestError, match="top_k"):
        spanseal.Local(project=project).search(QUESTION, top_k=0)


def test_pins_and_keys(new_project: Callable[[], Path]) -> None:
    project = new_project()
    client = spanseal.Local(project=project)
    run = client.ask(QUESTION)
    subprocess.run([binary(), "lock"], cwd=project, check=True)
    subprocess.run([binary(), "keygen", "operator"], cwd=project, check=True)
    assert client.replay(run, pins=["spanseal.lock"]).pin == "spanseal.lock"
    assert client.verify(run, keys=[project / "operator.pub"]).verdict == "no_signature"

    lock = json.loads((project / "spanseal.lock").read_bytes())
    lock["plugins"]["lexical"]["module"] = "0" * 64
    (project / "spanseal.lock").write_text(json.dumps(lock))
    with pytest.raises(spanseal.IntegrityError, match="differs from its pin"):
        client.ask(QUESTION)


def test_a_timeout_ends_the_command(
    new_project: Callable[[], Path], model: Stub, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(model, "stall", True)
    with pytest.raises(spanseal.UnavailableError, match="took more than"):
        spanseal.Local(project=new_project(), timeout=0.5).ask(QUESTION, preset="model")

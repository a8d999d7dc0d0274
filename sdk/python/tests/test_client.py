"""What holds for the command and the server alike."""

from __future__ import annotations

import dataclasses
import json
import pickle
from decimal import Decimal
from typing import Any

import pytest
from conftest import POLICY, Site, Stub

import spanseal
from spanseal import Document, ProblemSpec

QUESTION = "How long are café invoices kept?"


def test_ask_verify_and_replay(site: Site) -> None:
    run = site.client.ask(QUESTION, corpus="policies")
    assert (run.outcome, run.answer) == ("answered", "Café invoices are kept for seven years.")
    support = run.claims[0].supports[0]
    assert support.doc_id == "records.md"
    assert support.doc_span
    assert POLICY.encode()[slice(*support.doc_span)].decode() == support.quote
    audits = [site.client.verify(run), site.client.replay(run.run_id), site.client.replay(run, frozen=True)]
    assert all(audits)
    assert len({audit.depth for audit in audits}) == 3
    assert site.client.show(run.run_id).claims == run.claims
    assert "seven years" in site.client.report(run)


def test_both_clients_make_the_same_run(local: Site, served: Site) -> None:
    spec = ProblemSpec(QUESTION, {"top_k": 2, "bm25_b": Decimal("0.50")}, version=3)
    here, there = local.client.run(spec, seed=7), served.client.run(spec, seed=7)
    assert dataclasses.replace(here, run_dir=None) == there


def test_search(site: Site) -> None:
    documents = [
        Document("a", "Owls hunt at night."),
        Document("b", "Owls and hawks."),
        Document("c", "Tea."),
    ]
    (hit,) = site.client.search("owls hunt", corpus=iter(documents), top_k=1).hits
    assert (hit.doc_id, hit.text) == ("a", "Owls hunt at night.")


def test_check(site: Site) -> None:
    sources: list[Document | str] = ["Tea is free.", Document("owls", "Owls sleep for nine hours.")]
    run = site.client.check("Tea is free [1]. Owls sleep for two hours [2]. Hawks nap.", sources)
    assert run.verdict == "rejected"
    assert [claim.status for claim in run.claims] == ["validated", "rejected", "proposed"]
    assert run.claims[1].sentence == "Owls sleep for two hours [2]."
    assert "nine hours" in (run.claims[1].reason or "")
    assert site.client.replay(run)
    assert site.client.check("Receipts are kept for 2 years.", corpus="policies").verdict == "validated"
    with pytest.raises(spanseal.RequestError, match="no source has any text"):
        site.client.check("Receipts are kept for two years.", [])


def test_no_answer_is_not_a_failure(site: Site, model: Stub) -> None:
    run = site.client.ask("Who painted the ceiling of the opera?")
    assert (run.outcome, run.answer) == ("insufficient", None)

    model.status, model.body = 400, b'{"error": {"message": "no such model"}}'
    with pytest.raises(spanseal.RunFailedError, match="no such model") as failure:
        site.client.ask(QUESTION, preset="model")
    assert site.client.replay(pickle.loads(pickle.dumps(failure.value)).run)


def test_no_documents_never_means_the_default_corpus(site: Site) -> None:
    with pytest.raises(spanseal.RunFailedError):
        site.client.ask(QUESTION, corpus=[])
    with pytest.raises(spanseal.RequestError):
        site.client.ask(QUESTION, corpus="")


@pytest.mark.parametrize(
    "text", ["--help", "-", "--corpus=x", "@records.md", "a: 'b' \"c\" $(d) \x85\u2028😀\n#e"]
)
def test_text_stays_text(site: Site, text: str) -> None:
    assert site.client.ask(text).question == text
    assert site.client.search(text).question == text
    with pytest.raises(spanseal.RequestError, match="preset"):
        site.client.ask(QUESTION, preset=text)
    with pytest.raises(spanseal.RequestError, match="run"):
        site.client.verify(text)


def test_numbers_stay_exact(site: Site) -> None:
    big, seed = 12345678901234567890123, 2**64 - 1
    documents = [Document("a", POLICY, metadata={"serial": big, "price": Decimal("19.90"), "share": 0.1})]
    run = site.client.run(ProblemSpec(QUESTION, expected={"n": big}), corpus=documents, seed=seed)
    assert run.claims[0].supports[0].metadata == {"serial": big, "price": 19.9, "share": 0.1}
    assert site.client.trace(run)[0]["seed"] == seed
    assert json.loads((site.run_dir(run.run_id) / "spec.json").read_bytes())["expected"] == {"n": big}
    with pytest.raises(spanseal.RequestError, match="would change"):
        site.client.run(ProblemSpec(QUESTION, expected={"n": Decimal("0.12345678901234567890123")}))


@pytest.mark.parametrize("value", [float("nan"), Decimal("Infinity"), {1: 2}, {3}, ["\ud800"]])
def test_what_json_cannot_hold_is_refused(site: Site, value: Any) -> None:
    with pytest.raises(spanseal.RequestError, match="cannot be written as JSON"):
        site.client.run(ProblemSpec(QUESTION, {"value": value}))


def test_errors_carry_the_hint(site: Site) -> None:
    with pytest.raises(spanseal.RequestError) as refusal:
        site.client.ask(" ")
    assert refusal.value.message == "the question is empty"
    assert "description" in (pickle.loads(pickle.dumps(refusal.value)).hint or "")


def test_damage_is_reported(site: Site) -> None:
    run = site.client.ask(QUESTION, seed=404)
    trace = site.run_dir(run.run_id) / "trace.jsonl"
    trace.chmod(0o600)
    trace.write_bytes(trace.read_bytes().replace(b"seven", b"three"))
    for audit in site.client.verify(run), site.client.replay(run):
        assert not audit
        assert audit.verdict == "damaged"
        assert audit.reasons
    with pytest.raises(spanseal.IntegrityError):
        site.client.trace(run)


def test_models_cannot_be_changed(local: Site) -> None:
    constraints: dict[str, Any] = {"tags": ["a"]}
    spec: Any = ProblemSpec(QUESTION, constraints)
    constraints["tags"].append("b")
    assert spec.constraints == {"tags": ("a",)}
    run: Any = local.client.run(spec)
    with pytest.raises(dataclasses.FrozenInstanceError):
        run.claims[0].status = "rejected"
    with pytest.raises(TypeError):
        run.summary["calls"] = 0
    assert {spec, run} == set(pickle.loads(pickle.dumps([spec, run])))

"""Every identity in a bundle leads back to the files of its sealed run."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any

import pytest
from conftest import Site, Stub

import spanseal
from spanseal import AgentOutput, Evidence

KEPT = "Invoices are kept for seven years."
EVIDENCE = [
    Evidence("kb://7 é", f"Überblick. {KEPT} The archive is upstairs.", source="https://example.com/records"),
    Evidence("kb://2", "The office is in Leeds."),
]
OUTPUTS = [AgentOutput("planner", "How long are invoices kept?")]


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def check_leads_back(bundle: spanseal.ReasoningBundle, site: Site) -> None:
    """Read the run's own files, without the package's help."""
    folder = site.run_dir(bundle.bundle_id)

    def read(name: str) -> Any:
        return json.loads((folder / name).read_bytes())

    events = [json.loads(line) for line in (folder / "trace.jsonl").read_bytes().splitlines()]
    assert (read("run_meta.json")["run_id"], read("spec.json")["id"]) == (
        bundle.bundle_id,
        bundle.seal.spec_id,
    )
    assert read("spec.json")["expected"]["producer_agent_id"] == bundle.producer_agent_id
    assert sha256((folder / "manifest.json").read_bytes()) == bundle.seal.manifest_sha256
    for name, digest in ("trace.jsonl", bundle.seal.trace_sha256), ("verify.json", bundle.seal.report_sha256):
        assert sha256((folder / name).read_bytes()) == read("manifest.json")["files"][name] == digest

    texts = {item.evidence_id: item.text.encode() for item in EVIDENCE}
    assert bundle.evidence_ids == tuple(sorted(texts))
    assert read("verify.json")["summary"]["documents"] == len(texts)
    found = {event["evidence"]["id"]: event["evidence"] for event in events if "evidence" in event}
    proposed = {event["claim"]["id"]: event for event in events if "claim" in event}
    disposed = {event["disposition"]["claim"]: event for event in events if "disposition" in event}
    steps = {step.step_id: step for step in bundle.steps}
    assert steps.keys() <= {node["id"] for node in read("plan.json")["nodes"]}
    assert {claim.claim_id for claim in bundle.claims} == proposed.keys()

    for claim in bundle.claims:
        sealed, judged = proposed[claim.claim_id], disposed[claim.claim_id]
        for member in "statement", "confidence", "kind":
            assert getattr(claim, member) == sealed["claim"][member]
        assert claim.status == judged["disposition"]["status"]
        assert claim.claim_id in steps[sealed["step"]].output_claims
        assert claim.claim_id in steps[judged["step"]].input_claims
        reported = [f["code"] for f in read("verify.json")["findings"] if f["subject"] == claim.claim_id]
        assert [finding.code for finding in claim.findings] == reported
        for support, recorded in zip(claim.supports, sealed["claim"]["supports"], strict=True):
            assert support.snippet_sha256 == recorded.get("snippet_sha256")
            if support.snippet_sha256 and not support.claim_id:
                assert support.doc_id
                assert support.doc_span
                assert found[recorded["ref"]]["doc_id"] == support.doc_id
                assert support.doc_id in claim.supported_by
                assert sha256(texts[support.doc_id][slice(*support.doc_span)]) == support.snippet_sha256
    assert site.client.replay(bundle.bundle_id)


def test_a_bundle_leads_back_to_its_run(site: Site) -> None:
    bundle = spanseal.reason(OUTPUTS, EVIDENCE, 11, client=site.client, producer_agent_id="reasoner-1")
    (claim,) = bundle.claims
    assert (claim.statement, claim.status, claim.supported_by) == (KEPT, "validated", ("kb://7 é",))
    assert [step.method for step in bundle.steps] == ["lexical.search", "lexical.reason", "lexical.ground"]
    check_leads_back(bundle, site)

    plain = json.loads(json.dumps(bundle.to_dict()))
    assert plain.keys() >= {
        "spec_version",
        "bundle_id",
        "producer_agent_id",
        "evidence_ids",
        "claims",
        "steps",
    }
    assert plain["claims"][0].keys() >= {
        "claim_id",
        "confidence",
        "supported_by",
        "kind",
        "status",
        "findings",
    }
    assert plain["steps"][0].keys() == {"step_id", "input_claims", "output_claims", "method"}


def test_claims_of_every_kind_and_status_are_kept(site: Site, model: Stub) -> None:
    said = "Invoices are burnt after a week."
    model.claims(
        (KEPT, [("E1", KEPT)]),
        (KEPT.replace("seven", "7"), [("C1", "")]),
        (said, [("E1", said)]),
        ("The archive is dry.", []),
    )
    bundle = spanseal.reason([*OUTPUTS, said], EVIDENCE, 0, preset="model", client=site.client)
    assert [(claim.kind, claim.status, claim.supported_by) for claim in bundle.claims] == [
        ("observed", "validated", ("kb://7 é",)),
        ("derived", "validated", ("kb://7 é",)),
        ("assumed", "proposed", ()),
        ("observed", "rejected", ()),
    ]
    assert [finding.code for finding in bundle.claims[3].findings] == ["quote_not_found"]
    assert bundle.steps[1].input_claims == (bundle.claims[0].claim_id,)
    check_leads_back(bundle, site)


def test_an_agents_output_is_never_evidence(site: Site) -> None:
    output = AgentOutput("writer", "Salaries are paid on Fridays.")
    bundle = spanseal.reason([output], EVIDENCE, 0, question="When are salaries paid?", client=site.client)
    assert (bundle.outcome, bundle.claims) == ("insufficient", ())
    sealed = json.loads((site.run_dir(bundle.bundle_id) / "spec.json").read_bytes())
    assert sealed["expected"]["agent_outputs"] == [{"agent_id": "writer", "text": output.text}]

    mistakes: list[Any] = [[output], [output.text], [{"agent_id": "writer", "text": output.text}], []]
    for evidence in mistakes:
        with pytest.raises(spanseal.RequestError, match=r"(?i)evidence"):
            spanseal.reason([output], evidence, 0, client=site.client)
    with pytest.raises(spanseal.RequestError, match="kb://2"):
        spanseal.reason([output], [*EVIDENCE, Evidence("kb://2", "Another text.")], 0, client=site.client)


def test_the_same_input_gives_the_same_bundle(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    bundle = spanseal.reason(OUTPUTS, EVIDENCE, 1)
    mappings = [
        {"evidence_id": e.evidence_id, "text": e.text, "source": e.source} for e in reversed(EVIDENCE)
    ]
    assert spanseal.reason(OUTPUTS, mappings, 1) == bundle
    others = spanseal.reason(OUTPUTS, EVIDENCE, 2), spanseal.reason([OUTPUTS[0].text], EVIDENCE, 1)
    assert len({bundle.bundle_id, *(other.bundle_id for other in others)}) == 3

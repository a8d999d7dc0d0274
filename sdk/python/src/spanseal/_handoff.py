"""The hand-off to an orchestrator: one sealed run, retold as a reasoning bundle."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeVar, cast

from ._client import Client
from ._errors import RequestError
from ._json import freeze, thaw
from ._local import Local
from ._models import Claim, Document, Finding, Kind, Outcome, ProblemSpec, Run, Status, Support

_SPEC_VERSION = "v1"


@dataclass(frozen=True)
class AgentOutput:
    """What an agent said. It tells a run what to look into, and can never be cited."""

    agent_id: str
    text: str


@dataclass(frozen=True)
class Evidence:
    """A text that claims may cite, under the caller's own id."""

    evidence_id: str
    text: str
    _: KW_ONLY
    title: str | None = None
    source: str | None = None
    metadata: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "metadata", freeze(self.metadata))


@dataclass(frozen=True, kw_only=True)
class BundleClaim:
    """One of the run's claims, whatever became of it."""

    claim_id: str
    statement: str
    confidence: float
    supported_by: tuple[str, ...]
    """The caller's ids of the evidence that it quotes, itself or through other claims."""
    kind: Kind
    status: Status
    findings: tuple[Finding, ...]
    supports: tuple[Support, ...]
    """The exact quotes. The caller's id of each is its `doc_id`."""


@dataclass(frozen=True, kw_only=True)
class BundleStep:
    """A step of the run's trace that called a plugin or judged a claim."""

    step_id: str
    input_claims: tuple[str, ...]
    """The claims that it judged, or that its own claims cite."""
    output_claims: tuple[str, ...]
    """The claims that it proposed."""
    method: str
    """The functions that it called, joined by "+", or "host" if it needed none."""


@dataclass(frozen=True, kw_only=True)
class Seal:
    """What ties a bundle to the files of its run."""

    spec_id: str
    trace_sha256: str
    report_sha256: str
    """The digest of verify.json."""
    manifest_sha256: str


@dataclass(frozen=True, kw_only=True)
class ReasoningBundle:
    """What an orchestrator gets back."""

    spec_version: str
    bundle_id: str
    """The run's id, which every method of a `Client` takes."""
    producer_agent_id: str
    evidence_ids: tuple[str, ...]
    """The caller's ids of all that the run was given, sorted."""
    claims: tuple[BundleClaim, ...]
    steps: tuple[BundleStep, ...]
    outcome: Outcome
    findings: tuple[Finding, ...]
    """The run's findings that concern no one claim."""
    seal: Seal

    def to_dict(self) -> dict[str, Any]:
        """Return the bundle as plain dicts and lists, ready for `json.dumps`."""
        return cast("dict[str, Any]", thaw(self))


def reason(
    agent_outputs: Iterable[AgentOutput | Mapping[str, Any] | str],
    evidence: Iterable[Evidence | Mapping[str, Any]],
    seed: int,
    *,
    question: str | None = None,
    preset: str | None = None,
    producer_agent_id: str = "spanseal",
    client: Client | None = None,
) -> ReasoningBundle:
    """Make one sealed run over the caller's evidence, and return it as a bundle.

    The agents' outputs, in order, are the question unless one is given. Either
    way they are recorded in the run's spec, and never enter its corpus. A mapping
    stands for the class that has its keys, and a text for an unnamed agent's output.
    """
    if isinstance(agent_outputs, str | Mapping):
        raise RequestError("agent_outputs is one output", "pass a list of them")
    outputs = [
        AgentOutput("", item) if isinstance(item, str) else _as(AgentOutput, item) for item in agent_outputs
    ]
    # Sorted, so that the order in which evidence arrived changes no id.
    given = sorted((_as(Evidence, item) for item in evidence), key=lambda item: item.evidence_id)
    if not outputs and question is None:
        raise RequestError("there is nothing to look into", "pass an agent's output, or a question")
    if not given:
        raise RequestError("there is no evidence", "pass some: an agent's output cannot stand in for it")
    spec = ProblemSpec(
        "\n\n".join(output.text for output in outputs) if question is None else question,
        # Of a spec's fields, this is the one that is sealed and that no plugin sees.
        expected={"agent_outputs": thaw(outputs), "producer_agent_id": producer_agent_id},
    )
    documents = [
        Document(e.evidence_id, e.text, title=e.title, source=e.source, metadata=e.metadata) for e in given
    ]
    client = client or Local()
    run = client.run(spec, corpus=documents, preset=preset, seed=seed)
    events, manifest = client.trace(run)[1:], client.manifest(run)
    claims = {claim.id: claim for claim in run.claims}
    sources = _sources(claims, events)
    return ReasoningBundle(
        spec_version=_SPEC_VERSION,
        bundle_id=run.run_id,
        producer_agent_id=producer_agent_id,
        evidence_ids=tuple(item.evidence_id for item in given),
        claims=tuple(_retell(claim, sources[claim.id], run) for claim in run.claims),
        steps=_steps(claims, events),
        outcome=run.outcome,
        findings=tuple(finding for finding in run.findings if finding.subject not in claims),
        seal=Seal(
            spec_id=run.spec_id,
            trace_sha256=manifest.files["trace.jsonl"],
            report_sha256=manifest.files["verify.json"],
            manifest_sha256=manifest.sha256,
        ),
    )


_Given = TypeVar("_Given", AgentOutput, Evidence)


def _as(shape: type[_Given], item: object) -> _Given:
    identity = "evidence_id" if shape is Evidence else "agent_id"
    advice = f"pass {shape.__name__}({identity}, text), or a mapping with those keys"
    try:
        made = shape(**item) if isinstance(item, Mapping) else item
    except TypeError as error:
        raise RequestError(str(error), advice) from None
    if not isinstance(made, shape):
        raise RequestError(f"{type(made).__name__} cannot be used as {shape.__name__}", advice)
    if not isinstance(getattr(made, identity), str) or not isinstance(made.text, str):
        raise RequestError(f"{identity} and text must be strings", advice)
    return made


def _sources(claims: Mapping[str, Claim], events: Sequence[Mapping[str, Any]]) -> dict[str, tuple[str, ...]]:
    """Map each claim to the documents that it rests on. The trace has premises first."""
    sources: dict[str, tuple[str, ...]] = {}
    for claim in (claims[event["claim"]["id"]] for event in events if "claim" in event):
        found: list[str] = []
        for support in claim.supports:
            if support.snippet_sha256 is None:
                continue  # a quote that is not there supports nothing
            if support.claim_id:
                found += sources.get(support.claim_id, ())
            elif support.doc_id and not support.call_id:
                found.append(support.doc_id)
        sources[claim.id] = _distinct(found)
    return sources


def _retell(claim: Claim, supported_by: tuple[str, ...], run: Run) -> BundleClaim:
    return BundleClaim(
        claim_id=claim.id,
        statement=claim.statement,
        confidence=claim.confidence,
        supported_by=supported_by,
        kind=claim.kind,
        status=claim.status,
        findings=tuple(finding for finding in run.findings if finding.subject == claim.id),
        supports=claim.supports,
    )


def _steps(claims: Mapping[str, Claim], events: Sequence[Mapping[str, Any]]) -> tuple[BundleStep, ...]:
    by_step: dict[str, list[Mapping[str, Any]]] = {}
    for event in events:
        if event.keys() & {"call", "claim", "disposition"}:
            by_step.setdefault(event["step"], []).append(event)
    steps = []
    for step_id, own in by_step.items():
        proposed = [event["claim"]["id"] for event in own if "claim" in event]
        judged = [event["disposition"]["claim"] for event in own if "disposition" in event]
        cited = [s.claim_id for new in proposed for s in claims[new].supports if s.claim_id in claims]
        functions = [event["call"]["function"] for event in own if "call" in event]
        steps.append(
            BundleStep(
                step_id=step_id,
                input_claims=_distinct(judged + cited),
                output_claims=_distinct(proposed),
                method="+".join(_distinct(functions)) or "host",
            )
        )
    return tuple(steps)


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))

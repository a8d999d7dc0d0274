"""What is sent to spanseal and what comes back. Nothing here can be changed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from ._json import freeze

Kind = Literal["observed", "derived", "assumed"]
Status = Literal["validated", "proposed", "rejected"]
Outcome = Literal["answered", "insufficient", "failed", "interrupted"]


@dataclass(frozen=True)
class ProblemSpec:
    """A question and its constraints. The host checks it, and gives it its id."""

    description: str
    constraints: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    expected_output_type: str = "Claim"
    expected: Mapping[str, Any] | None = None
    version: str | int | float | Decimal | None = None
    id: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "constraints", freeze(self.constraints))
        object.__setattr__(self, "expected", freeze(self.expected))


@dataclass(frozen=True)
class Document:
    """A document that is sent with a request, in place of a corpus on disk."""

    doc_id: str
    text: str
    _: KW_ONLY
    title: str | None = None
    source: str | None = None
    metadata: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "metadata", freeze(self.metadata))


@dataclass(frozen=True, kw_only=True)
class FrameBlock:
    """A heading, a lead-in, an item, a term or a table's head that governs a quote."""

    kind: str
    doc_span: tuple[int, int]
    quote: str


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where a text comes from: a span of a document, or the result of a call."""

    where: str = ""
    """The rest, in words."""
    evidence_id: str | None = None
    doc_id: str | None = None
    doc_span: tuple[int, int] | None = None
    """Counts UTF-8 bytes, so cut `text.encode()` with it and not `text`."""
    title: str | None = None
    source: str | None = None
    metadata: Mapping[str, Any] | None = None
    page: int | None = None
    page_label: str | None = None
    last_page: int | None = None
    last_page_label: str | None = None
    slide: int | None = None
    sheet: str | None = None
    heading: str | None = None
    frame: tuple[FrameBlock, ...] = ()
    """Outermost first. A quote is read rightly only with these."""
    call_id: str | None = None
    function: str | None = None


@dataclass(frozen=True, kw_only=True)
class Support(Origin):
    """A quotation from evidence, or from the claim `claim_id`."""

    quote: str
    span: tuple[int, int]
    """Counts bytes from the start of the evidence, or of the claim's statement."""
    snippet_sha256: str | None = None
    """None if the quote is not where the claim says."""
    sentence: str | None = None
    """The whole sentence, where the quote is only a part of it."""
    asked: str | None = None
    """The input for which a tool gave the result that is quoted."""
    claim_id: str | None = None


@dataclass(frozen=True, kw_only=True)
class Hit(Origin):
    """A passage that a search found."""

    text: str
    score: float
    standing: str | None = None
    """`text` less what is struck out or commented out, if any of it is."""


@dataclass(frozen=True, kw_only=True)
class Place(Origin):
    """A quotation that is worth reading, but is no part of the answer."""

    quote: str
    line: str
    """The quote with its frame."""
    differs: bool = False
    """True if it disagrees with the answer or, without one, with the first place."""


@dataclass(frozen=True, kw_only=True)
class Doubt:
    """A reason not to take a result at face value. `message` may be reworded."""

    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement and what became of it. Rely only on one that is validated."""

    id: str
    kind: Kind
    status: Status
    statement: str
    confidence: float
    confidence_method: str
    supports: tuple[Support, ...]
    line: str | None = None
    """How the answer gives a validated claim, with its frame."""
    basis: Literal["quote", "tool", "words", "model"] | None = None
    """What validated it. Only `model` is a judgement rather than a proof."""
    sentence: str | None = None
    """The sentence of a checked answer that makes the claim."""
    answer_span: tuple[int, int] | None = None
    """The bytes of that sentence."""
    reason: str | None = None
    """Why that sentence is not validated."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something that a check noticed. `message` may be reworded; the rest identifies it."""

    check: str
    code: str
    subject: str
    severity: Literal["blocking", "limiting", "warning"]
    message: str


@dataclass(frozen=True, kw_only=True)
class Check:
    """How one of the registered checks went."""

    id: str
    status: Literal["passed", "failed", "skipped"]


@dataclass(frozen=True, kw_only=True)
class Run:
    """What a sealed run found."""

    run_id: str
    spec_id: str
    question: str
    outcome: Outcome
    answer: str | None
    """Made of validated claims only; None if the evidence is insufficient."""
    given_answer: str | None = None
    """The answer that was checked: that of `check`, or an agent's last."""
    verdict: Literal["validated", "rejected", "unchecked"] | None = None
    """Of that answer: every sentence is validated, at least one is rejected, or neither."""
    notice: str = ""
    """Why there is no answer, or what is and is not known of this one."""
    doubts: tuple[Doubt, ...] = ()
    """Show these wherever the answer is shown."""
    closest: tuple[Place, ...] = ()
    corpus: str | None = None
    preset: str | None = None
    claims: tuple[Claim, ...]
    """The sentences of a given answer in order; then the validated, the proposed and the rejected."""
    hits: tuple[Hit, ...] = ()
    checks: tuple[Check, ...]
    findings: tuple[Finding, ...]
    verify_failures: int
    summary: Mapping[str, int]
    run_dir: Path | None = None
    """None for a run on a server."""


@dataclass(frozen=True, kw_only=True)
class Audit:
    """What a verification or a replay shows. It is true only if the run passed."""

    run_id: str
    verdict: str
    reasons: tuple[str, ...] = ()
    depth: str | None = None
    checks: tuple[Check, ...] = ()
    findings: tuple[Finding, ...] = ()
    verify_failures: int = 0
    """Counts blocking findings, such as a rejected claim, which an intact run may have."""
    divergence: Mapping[str, Any] | None = None
    not_reexecuted: int = 0
    corpus_withheld: bool = False
    pin: str | None = None
    signer: str | None = None

    def __bool__(self) -> bool:
        return self.verdict == "passed"


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """The SHA-256 of each of a run's files, and that of the manifest itself."""

    files: Mapping[str, str]
    sha256: str

"""Ask spanseal questions, then verify and replay its sealed runs.

`Local` runs the command and `Server` calls the HTTP API. Every id and every
check comes from there: this package only carries them.
"""

from ._client import Client
from ._errors import IntegrityError, RequestError, RunFailedError, SpansealError, UnavailableError
from ._handoff import AgentOutput, BundleClaim, BundleStep, Evidence, ReasoningBundle, Seal, reason
from ._local import Local
from ._models import (
    Audit,
    Check,
    Claim,
    Document,
    Doubt,
    Finding,
    FrameBlock,
    Hit,
    Manifest,
    Origin,
    Place,
    ProblemSpec,
    Run,
    Support,
)
from ._server import Server

__all__ = [
    "AgentOutput",
    "Audit",
    "BundleClaim",
    "BundleStep",
    "Check",
    "Claim",
    "Client",
    "Document",
    "Doubt",
    "Evidence",
    "Finding",
    "FrameBlock",
    "Hit",
    "IntegrityError",
    "Local",
    "Manifest",
    "Origin",
    "Place",
    "ProblemSpec",
    "ReasoningBundle",
    "RequestError",
    "Run",
    "RunFailedError",
    "Seal",
    "Server",
    "SpansealError",
    "Support",
    "UnavailableError",
    "reason",
]

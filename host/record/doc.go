// Package record holds the models of a run, their canonical JSON and their
// content ids. Models are values: nothing changes one after it has an id.
//
// # Asking
//
// A [Spec] states a problem under [Constraints]. Make one with [NewSpec] or
// [ParseSpec]. Most programs need nothing else from this package.
//
// # Reading a run
//
// A [Run] has one model for each of its files:
//
//   - [Spec], the problem.
//   - [Plan], the graph of steps, each a [Node].
//   - [Trace], what happened. An [Event] may hold a [Call] with each [Payload]
//     and [Effect], a piece of [Evidence], a [Claim], its [Disposition], or the
//     [Ending].
//   - [Meta], the ids, and the [Descriptor] that names every [Plugin], the
//     [Workflow] and the [Corpus].
//   - [Verification], the checks and each [Finding].
//
// [ReadRun] only decodes these. To rely on a run, open it with package host's
// Review, which verifies it first. A [Lock] says which descriptors are approved,
// and a [Divergence] where a replay departs from a trace.
//
// # Ids
//
// An id is "<kind>_v1_" and the [Digest] of a model's canonical JSON, which
// [Marshal] and [Canonicalize] give. The functions that derive ids and build
// runs are those that the host itself uses.
//
// Event, Call, Payload, Plan and Node declare their members in canonical order,
// because a long run has too many of them to sort.
package record

// Command llm is the plugin that lets a language model reason and check,
// through any OpenAI-compatible chat endpoint. The model only proposes: it
// cites by quote, and the host finds the bytes or rejects the claim.
package main

//go:generate go run ../../sdk/go/codecgen request completion problem history answer brief toolReport feedback judgements dossier ballot picked

import "github.com/spanseal/spanseal/sdk/go/guest"

//go:wasmexport reason
func exportReason() int32 { return guest.Reason(reason) }

//go:wasmexport entail
func exportEntail() int32 { return guest.Check(entail) }

func main() {}

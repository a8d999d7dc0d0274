package main

import (
	"github.com/spanseal/spanseal/sdk/go/guest"
)

const effortOption = "reasoning_effort"

// quirks are the ways in which an endpoint departs from the API. They are learnt
// from its refusals, since a URL and a model's name do not tell what serves them.
type quirks struct {
	NoTools           bool `json:"no_tools,omitempty"`
	NoSchemas         bool `json:"no_schemas,omitempty"`
	NoEffortWithTools bool `json:"no_effort_with_tools,omitempty"`
	// KeyIsToken means that Azure wants the key as a bearer token, as it does one from Entra.
	KeyIsToken bool `json:"key_is_token,omitempty"`
}

// learn notes what a refusal shows, and reports whether the request is worth
// sending again. It is so at most once for each quirk.
func (e *endpoint) learn(refused *statusError, r request) (again bool) {
	switch withTools := len(r.Tools) > 0; {
	case refused.status == 401 && e.takesAPIKey():
		e.KeyIsToken = true
		return true
	case withTools && !e.NoEffortWithTools && refused.mentions(effortOption) && refused.mentions("tools"):
		guest.Warn("the model takes tools only without reasoning, so requests with tools set " + effortOption + " to none")
		e.NoEffortWithTools = true
		return true
	case withTools && (refused.lacksTools() || e.NoEffortWithTools && refused.mentions(effortOption)):
		guest.Warn("the model cannot call tools, so it answers from the evidence at hand: " + excerpt(refused.Message))
		e.NoTools = true
		return false // without tools, the prompt has to be another
	case r.ResponseFormat != nil && !e.NoSchemas && refused.lacksSchemas():
		guest.Warn("the endpoint does not take the JSON schema, so the prompt alone asks for JSON")
		e.NoSchemas = true
		return true
	}
	return false
}

package project

import (
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

type presetEntry struct {
	record.Workflow
	Extends   string `json:"extends"`
	Grounding scalar `json:"grounding"`
	Budget    struct {
		Fuel scalar `json:"fuel"`
		Disk scalar `json:"disk"`
		Time scalar `json:"time"`
	} `json:"budget"`
}

func (r *reading) preset(name string, entry presetEntry) Preset {
	at := jsontext.Pointer("/presets").AppendToken(name)
	preset := Preset{Extends: entry.Extends, Given: entry.Workflow, NoGrounding: entry.Grounding.text == "false"}
	if entry.Grounding.given && entry.Grounding.text != "true" && !preset.NoGrounding {
		preset.Grounding = record.Ref(entry.Grounding.text)
		r.checkRef(at+"/grounding", preset.Grounding)
	}
	if entry.Reasoner != "" {
		r.checkRef(at+"/reasoner", entry.Reasoner)
	}
	if entry.Citer != "" {
		r.checkRef(at+"/citer", entry.Citer)
	}
	r.checkRefs(at+"/retrievers", entry.Retrievers)
	r.checkRefs(at+"/tools", entry.Tools)
	r.checkRefs(at+"/checks", entry.Checks)
	for i, step := range entry.Steps {
		at := (at + "/steps").AppendToken(strconv.Itoa(i))
		r.checkRef(at+"/tool", step.Tool)
		if len(step.Input) > 0 {
			var err error
			preset.Given.Steps[i].Input, err = record.Canonicalize(step.Input)
			r.refuse(at+"/input", err)
		}
	}
	r.quantity(at+"/budget/fuel", entry.Budget.Fuel, countUnits, &preset.Budget.Fuel)
	r.quantity(at+"/budget/disk", entry.Budget.Disk, sizeUnits, &preset.Budget.Disk)
	if text := entry.Budget.Time.text; entry.Budget.Time.given {
		var err error
		if preset.Time, err = time.ParseDuration(text); err != nil || preset.Time < 0 {
			r.refuse(at+"/budget/time", hint.Wrap(fmt.Errorf("%.80q is not a length of time", text), "write it as in 90s or 1h30m"))
		}
	}
	return preset
}

func (r *reading) checkRefs(at jsontext.Pointer, refs []record.Ref) {
	for i, ref := range refs {
		r.checkRef(at.AppendToken(strconv.Itoa(i)), ref)
	}
}

// checkRef looks only at the form: a Go program may inject plugins that the
// file does not name.
func (r *reading) checkRef(at jsontext.Pointer, ref record.Ref) {
	if ref.Plugin() == "" || ref.Function() == "" {
		r.refuse(at, hint.Wrap(fmt.Errorf("%.80q does not name a function", ref), "write PLUGIN.FUNCTION, as in calc.calculate"))
	}
}

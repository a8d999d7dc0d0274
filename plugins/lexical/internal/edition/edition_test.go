package edition

import "testing"

func TestOf(t *testing.T) {
	for top, want := range map[string]Edition{
		"# Travel\n\n**SUPERSEDED**: do not use.":         {Superseded: true},
		"---\nstatus: obsolete\n---":                      {Superseded: true},
		"> This policy has been replaced by that of 2026": {Superseded: true},
		"This document is no longer in force.":            {Superseded: true},
		"This policy superseded the one of 2019.":         {},
		"This policy is in force until superseded.":       {},
		"Obsolete stock is sold each spring.":             {},
		"~~Superseded~~\n<!-- Effective 2020 -->":         {},
		"Effective 1st January 2026.":                     {Effective: 20260101},
		"effective_date: 2025-03-09":                      {Effective: 20250309},
		"This policy is effective as of March 9, 2025":    {Effective: 20250309},
		"Version 3, effective May 2024":                   {Effective: 20240500},
		"Valid from 03/04/2026":                           {Effective: 20260000},
		"This policy is valid until 2030.":                {},
		"Effective teams meet 2 times a week.":            {},
	} {
		if got := Of("a.md", "", top); got != want {
			t.Errorf("%q: got %+v", top, got)
		}
	}
	if !Of("superseded/travel.md", "", "").Superseded || Of("obsolete-stock.md", "Obsolete stock", "").Superseded {
		t.Error("a name is misread")
	}
}

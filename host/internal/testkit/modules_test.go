package testkit

import "testing"

func TestModulesMatchTheirSources(t *testing.T) { CheckAssembled(t, "modules") }

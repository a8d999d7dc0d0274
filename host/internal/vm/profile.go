package vm

import (
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// A profile is a version of all that a plugin can observe: the instructions and
// their costs, the kernel, the virtual WASI and the imports. The second only adds
// to the first, so a module behaves alike under each that it can run in. It adds
// [abi.TensorModule], exceptions, tail calls and extended constant expressions.
const (
	FirstProfile = 1
	// Profile is the latest.
	Profile = 2
)

// ProfileOf returns the lowest profile under which all the modules can run.
func ProfileOf(modules ...[]byte) (int, error) {
	profile := FirstProfile
	for _, module := range modules {
		decoded, err := wasm.Interface(module)
		if err != nil {
			return 0, err
		}
		profile = max(profile, profileFor(decoded.Imports))
		usage, err := wasm.Survey(module)
		if err != nil {
			return 0, err
		}
		if usage.Any() {
			profile = max(profile, 2)
		}
	}
	return profile, nil
}

func profileFor(imports []wasm.Import) int {
	if slices.ContainsFunc(imports, func(wanted wasm.Import) bool { return wanted.Module == abi.TensorModule }) {
		return 2
	}
	return FirstProfile
}

package plugin

import (
	"github.com/spanseal/spanseal/host/internal/vm"
)

// Profile returns the lowest sandbox profile under which all the plugins can run.
func (s Set) Profile() int {
	profile := vm.FirstProfile
	for _, resolved := range s {
		profile = max(profile, resolved.Profile)
	}
	return profile
}

func (s Source) profile() (int, error) {
	modules := [][]byte{s.Module}
	if s.Build != nil {
		modules[0] = s.Build.Interface
	}
	for _, link := range s.Links {
		modules = append(modules, link.Module)
	}
	return vm.ProfileOf(modules...)
}

func (p *Plugin) readProfile(*checkedReader) (err error) {
	modules := [][]byte{p.module.Interface}
	for _, link := range p.config.Links {
		modules = append(modules, link.Wasm)
	}
	p.Profile, err = vm.ProfileOf(modules...)
	return err
}

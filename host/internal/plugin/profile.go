package plugin

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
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

// profileOf returns the lowest profile that has all that a plugin's modules and its
// setting up need.
func profileOf(command *abi.Command, terms *contract.Contract, modules [][]byte) (int, error) {
	profile, err := vm.ProfileOf(modules...)
	if command != nil || terms.Description.Interface != "" {
		profile = max(profile, 2)
	}
	return profile, err
}

func (s Source) profile(terms *contract.Contract) (int, error) {
	modules := [][]byte{s.Module}
	if s.Build != nil {
		modules[0] = s.Build.Interface
	}
	for _, link := range s.Links {
		modules = append(modules, link.Module)
	}
	return profileOf(s.Command, terms, modules)
}

func (p *Plugin) readProfile(blobs *checkedReader) (err error) {
	if blobs.profile != 0 {
		p.Profile = blobs.profile
		return nil
	}
	modules := [][]byte{p.module.Interface}
	for _, link := range p.config.Links {
		modules = append(modules, link.Wasm)
	}
	p.Profile, err = profileOf(p.Record.Command, p.Contract, modules)
	return err
}

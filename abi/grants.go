package abi

// Grants are the capabilities of a plugin. The zero value grants nothing.
type Grants struct {
	HTTP    []HTTPGrant   `json:"http,omitempty"`
	Secrets []SecretGrant `json:"secrets,omitempty"`
	Folders []FolderGrant `json:"folders,omitempty"`
	// Clock lets the guest read the real time, and Wait lets it really sleep.
	Clock bool `json:"clock,omitzero"`
	Wait  bool `json:"wait,omitzero"`
}

// HTTPGrant allows requests to one host.
type HTTPGrant struct {
	// Host is a name, an address, or "*." and a domain.
	Host string `json:"host"`
	// Ports defaults to the scheme's own, and Methods to GET and HEAD.
	Ports   []int    `json:"ports,omitempty"`
	Methods []string `json:"methods,omitempty"`
	// Addresses lists the private addresses or prefixes to which Host may
	// resolve. A Host that is an address, or localhost, names its own.
	Addresses []string `json:"addresses,omitempty"`
}

// SecretGrant lets the host fill in [SecretPlaceholder] on requests to Host.
type SecretGrant struct {
	Name string `json:"name"`
	Host string `json:"host,omitzero"`
}

// SecretPlaceholder is what a guest writes in a header, query or body where
// the named secret belongs.
func SecretPlaceholder(name string) string { return "{{secret:" + name + "}}" }

// FolderGrant mounts a read-only snapshot of a folder.
type FolderGrant struct {
	// Mount is the path that the guest sees.
	Mount string `json:"mount"`
	// Snapshot is the SHA-256 of the snapshot's blob; empty in a request.
	Snapshot string `json:"snapshot,omitzero"`
}

// Limits bound one call. They decide its result, so a run records them.
type Limits struct {
	// Fuel, plus FuelPerByte for each byte of input and blobs, is the budget.
	Fuel        uint64 `json:"fuel"`
	FuelPerByte uint64 `json:"fuel_per_byte"`
	// Memory is in bytes, and counts the guest's, the kernel's, vars and
	// created blobs.
	Memory uint64 `json:"memory"`
	// Depth is the call stack's height, in which a large frame counts as several.
	Depth uint64 `json:"depth"`
	// Output and Logs are in bytes.
	Output uint64 `json:"output"`
	Logs   uint64 `json:"logs"`
	// Effects is how many effects the call may have, and Reply the bytes that
	// each may bring back.
	Effects uint64 `json:"effects"`
	Reply   uint64 `json:"reply"`
}

// Budget returns the fuel for a call that is handed so many bytes.
func (l Limits) Budget(bytes uint64) uint64 {
	// JSON readers that use doubles must still read a budget exactly.
	const most = 1<<53 - 1
	if l.Fuel >= most || (bytes > 0 && l.FuelPerByte > (most-l.Fuel)/bytes) {
		return most
	}
	return l.Fuel + l.FuelPerByte*bytes
}

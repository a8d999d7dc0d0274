package contract

import (
	_ "embed"
	"sync"

	"github.com/spanseal/spanseal/abi"
)

// commandDescription is part of sandbox profile 2, since reasoners are handed it.
//
//go:embed command.json
var commandDescription []byte

// commandExport is the entry point of a WASI command.
const commandExport = "_start"

var commandContract = sync.OnceValue(func() *Contract {
	c, err := Parse(commandDescription)
	if err != nil {
		panic(err) // it is part of this program
	}
	c.Description.Name, c.Description.Version = "", ""
	return c
})

// Of is [For] for a plugin that may be set up as a command. Unless it has a
// description, its functions are then _start and [abi.RunFunction].
func Of(description []byte, command *abi.Command) (*Contract, error) {
	if description == nil && command != nil {
		return commandContract(), nil
	}
	return For(description)
}

package abi

// Command is how a WASI command is started. A plugin that has one runs in
// sandbox profile 2, with a scratch folder, and gains the function [RunFunction].
type Command struct {
	// Name is what the program is told that it is called. It defaults to "plugin".
	Name string `json:"name,omitzero"`
	// Args come before those of a call.
	Args []string          `json:"args,omitempty"`
	Env  map[string]string `json:"env,omitempty"`
}

// RunFunction starts a [Command] with further arguments and files, and gives back
// what it printed and wrote.
const RunFunction = "run"

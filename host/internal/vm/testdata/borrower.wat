;; It traps in a linked module, which is faults.wat.
(module
  (import "faults" "load_past_end" (func $load_past_end))
  (func (export "run") (call $load_past_end)))

;; Its initialiser never returns.
(module
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "reset" (func $reset))
  (func (export "_initialize")
    (loop $again (call $reset) (drop (call $alloc (i64.const 60000))) (br $again)))
  (func (export "run")))

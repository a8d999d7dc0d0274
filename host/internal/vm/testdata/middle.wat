;; Knows nothing of exceptions, and traps if it goes on after one.
(module
  (import "thrower" "uncaught" (func $uncaught))
  (func (export "run") (call $uncaught) (unreachable)))

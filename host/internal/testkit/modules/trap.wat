;; run traps.
(module
  (func (export "run") (result i32) (unreachable)))

;; run never returns.
(module
  (func (export "run") (result i32)
    (loop $again (br $again))
    (i32.const 0)))

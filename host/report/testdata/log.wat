;; run logs its input.
(module
  (import "extism:host/env" "input_offset" (func $input_offset (result i64)))
  (import "extism:host/env" "log_warn" (func $log_warn (param i64)))
  (func (export "run") (result i32)
    (call $log_warn (call $input_offset))
    (i32.const 0)))

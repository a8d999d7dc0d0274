;; run grows its memory by 8 MiB, and then sends its input as a request.
(module
  (import "extism:host/env" "input_offset" (func $input_offset (result i64)))
  (import "extism:host/env" "http_request" (func $http_request (param i64 i64) (result i64)))
  (memory 1)
  (func (export "run")
    (drop (memory.grow (i32.const 128)))
    (drop (call $http_request (call $input_offset) (i64.const 0)))))

;; Each function sends its input, such as {"url": "http://127.0.0.1:1234/"}, as an
;; HTTP request. run gives the reply's body, headers its headers as JSON, and
;; status its status as three digits.
(module
  (import "extism:host/env" "input_offset" (func $input_offset (result i64)))
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "length" (func $length (param i64) (result i64)))
  (import "extism:host/env" "store_u8" (func $store_u8 (param i64 i32)))
  (import "extism:host/env" "output_set" (func $output_set (param i64 i64)))
  (import "extism:host/env" "http_request" (func $http_request (param i64 i64) (result i64)))
  (import "extism:host/env" "http_headers" (func $http_headers (result i64)))
  (import "extism:host/env" "http_status_code" (func $http_status_code (result i32)))

  (func $send (result i64) (call $http_request (call $input_offset) (i64.const 0)))

  (func $give (param $block i64) (result i32)
    (call $output_set (local.get $block) (call $length (local.get $block)))
    (i32.const 0))

  (func $digit (param $at i64) (param $unit i32)
    (call $store_u8 (local.get $at)
      (i32.add (i32.const 48)
        (i32.rem_u (i32.div_u (call $http_status_code) (local.get $unit)) (i32.const 10)))))

  (func (export "run") (result i32) (call $give (call $send)))

  (func (export "headers") (result i32)
    (drop (call $send))
    (call $give (call $http_headers)))

  (func (export "status") (result i32)
    (local $block i64)
    (drop (call $send))
    (local.set $block (call $alloc (i64.const 3)))
    (call $digit (local.get $block) (i32.const 100))
    (call $digit (i64.add (local.get $block) (i64.const 1)) (i32.const 10))
    (call $digit (i64.add (local.get $block) (i64.const 2)) (i32.const 1))
    (call $give (local.get $block))))

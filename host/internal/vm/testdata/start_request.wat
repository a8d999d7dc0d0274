;; Its initialiser makes a request.
(module
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "store_u64" (func $store_u64 (param i64 i64)))
  (import "extism:host/env" "http_request" (func $http_request (param i64 i64) (result i64)))
  (func (export "_initialize")
    (local $block i64)
    (local.set $block (call $alloc (i64.const 2)))
    (call $store_u64 (local.get $block) (i64.const 0x7d7b)) ;; {}
    (drop (call $http_request (local.get $block) (i64.const 0))))
  (func (export "run")))

(module
  (import "spanseal:host/v1" "blob_size" (func $size (param i32) (result i64)))
  (import "spanseal:host/v1" "blob_read" (func $read (param i32 i64 i32 i32)))
  (import "spanseal:host/v1" "blob_create" (func $create (result i32)))
  (import "spanseal:host/v1" "blob_write" (func $write (param i32 i64 i32 i32)))
  (import "spanseal:host/v1" "output_write" (func $output (param i32 i32)))
  (import "extism:host/env" "input_offset" (func $input_offset (result i64)))
  (import "extism:host/env" "input_length" (func $input_length (result i64)))
  (import "extism:host/env" "output_set" (func $output_set (param i64 i64)))
  (memory (export "memory") 1)
  (data (i32.const 0) "{\"index\":1,\"pieces\":2}head")

  ;; Starts an index with "head", and gives its shard as the pieces.
  (func (export "index") (local $length i32)
    (call $write (call $create) (i64.const 0) (i32.const 22) (i32.const 4))
    (local.set $length (i32.wrap_i64 (call $size (i32.const 0))))
    (call $read (i32.const 0) (i64.const 0) (i32.const 32) (local.get $length))
    (call $write (call $create) (i64.const 0) (i32.const 32) (local.get $length))
    (call $output (i32.const 0) (i32.const 22)))

  ;; Outputs its input, and traps if that is empty.
  (func (export "piece")
    (if (i64.eqz (call $input_length)) (then unreachable))
    (call $output_set (call $input_offset) (call $input_length)))

  (func (export "search")))

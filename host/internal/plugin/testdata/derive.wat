(module
  (import "spanseal:host/v1" "blob_size" (func $size (param i32) (result i64)))
  (import "spanseal:host/v1" "blob_read" (func $read (param i32 i64 i32 i32)))
  (import "spanseal:host/v1" "blob_create" (func $create (result i32)))
  (import "spanseal:host/v1" "blob_write" (func $write (param i32 i64 i32 i32)))
  (import "spanseal:host/v1" "output_write" (func $output (param i32 i32)))
  (import "wasi_snapshot_preview1" "clock_time_get" (func $clock (param i32 i64 i32) (result i32)))
  (memory (export "memory") 1)

  ;; Outputs blob 0, and creates a blob with the time and a copy of it.
  (func (export "copy") (local $length i32)
    (local.set $length (i32.wrap_i64 (call $size (i32.const 0))))
    (drop (call $clock (i32.const 0) (i64.const 1) (i32.const 0)))
    (call $read (i32.const 0) (i64.const 0) (i32.const 8) (local.get $length))
    (call $write (call $create) (i64.const 0) (i32.const 0) (i32.add (local.get $length) (i32.const 8)))
    (call $output (i32.const 8) (local.get $length)))

  (func (export "trap") unreachable))

;; A WASI command that prints the file motd of its first folder.
(module
  (import "wasi_snapshot_preview1" "path_open" (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (memory 1)
  ;; The name is at 0, a buffer's address and length at 8, and the descriptor at 16.
  (data (i32.const 0) "motd")
  (data (i32.const 8) "\40\00\00\00\00\01\00\00")
  (func (export "_start")
    (if (call $open (i32.const 3) (i32.const 0) (i32.const 0) (i32.const 4) (i32.const 0)
          (i64.const 0) (i64.const 0) (i32.const 0) (i32.const 16))
      (then unreachable))
    (drop (call $read (i32.load (i32.const 16)) (i32.const 8) (i32.const 1) (i32.const 12)))
    (drop (call $write (i32.const 1) (i32.const 8) (i32.const 1) (i32.const 20)))))

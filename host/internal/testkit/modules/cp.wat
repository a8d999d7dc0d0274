;; A WASI command that prints its variables, and copies up to 4 KiB from the file in
;; its last argument but one to that in its last.
(module
  (import "wasi_snapshot_preview1" "args_sizes_get" (func $args_sizes (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_sizes_get" (func $environ_sizes (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_get" (func $environ (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_open" (func $path_open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (memory 1)
  (data (i32.const 32) "cp:\ncannot open\n")

  ;; buffer returns a list of one buffer.
  (func $buffer (param $at i32) (param $length i32) (result i32)
    (i32.store (i32.const 8) (local.get $at))
    (i32.store (i32.const 12) (local.get $length))
    (i32.const 8))

  (func $print (param $fd i32) (param $at i32) (param $length i32)
    (drop (call $write (local.get $fd) (call $buffer (local.get $at) (local.get $length)) (i32.const 1) (i32.const 0))))

  ;; open takes the place of an argument's address, which the next one's follows.
  (func $open (param $argument i32) (param $how i32) (param $rights i64) (result i32)
    (if (call $path_open (i32.const 3) (i32.const 1) (i32.load (local.get $argument))
          (i32.sub (i32.sub (i32.load offset=4 (local.get $argument)) (i32.load (local.get $argument))) (i32.const 1))
          (local.get $how) (local.get $rights) (i64.const 0) (i32.const 0) (i32.const 0))
      (then (call $print (i32.const 2) (i32.const 32) (i32.const 16)) (call $exit (i32.const 1))))
    (i32.load (i32.const 0)))

  (func (export "_start") (local $end i32) (local $length i32)
    (drop (call $environ_sizes (i32.const 0) (i32.const 4)))
    (drop (call $environ (i32.const 256) (i32.const 1024)))
    (if (i32.load (i32.const 4))
      (then (call $print (i32.const 1) (i32.const 1024) (i32.sub (i32.load (i32.const 4)) (i32.const 1)))))

    (drop (call $args_sizes (i32.const 0) (i32.const 4)))
    (drop (call $args (i32.const 256) (i32.const 1024)))
    (local.set $end (i32.add (i32.const 256) (i32.mul (i32.load (i32.const 0)) (i32.const 4))))
    (i32.store (local.get $end) (i32.add (i32.const 1024) (i32.load (i32.const 4))))

    (drop (call $read (call $open (i32.sub (local.get $end) (i32.const 8)) (i32.const 0) (i64.const 2))
      (call $buffer (i32.const 8192) (i32.const 4096)) (i32.const 1) (i32.const 0)))
    (local.set $length (i32.load (i32.const 0)))
    ;; It must be new, so a file that an earlier call had left would show.
    (call $print (call $open (i32.sub (local.get $end) (i32.const 4)) (i32.const 5) (i64.const 64)) (i32.const 8192) (local.get $length))))

;; Exceptions, tail calls and an extended constant. Binaryen assembles this, since
;; Debian's wat2wasm knows no try_table.
(module
  (import "spanseal:host/v1" "output_write" (func $output_write (param i32 i32)))
  (import "extism:host/env" "input_length" (func $input_length (result i64)))
  (import "extism:host/env" "input_load_u8" (func $input_load (param i64) (result i32)))
  (import "extism:host/env" "http_status_code" (func $http_status (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (memory 1)
  (data (offset (i32.add (i32.const 60) (i32.mul (i32.const 2) (i32.const 2)))) "constant")
  (tag $number (export "number") (param i32))
  (tag $mixed (param i64 f32 f64 v128 exnref))
  (global $held (mut exnref) (ref.null exn))
  (type $wide (func (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32) (result i32)))
  (table 1 funcref)
  (elem (i32.const 0) $rotate)

  (func $write (param $value i32)
    (i32.store (i32.const 0) (local.get $value))
    (call $output_write (i32.const 0) (i32.const 4)))
  (func $throw (param $value i32) (throw $number (local.get $value)))
  (func $wrap (param $value i32) (result exnref)
    (block $caught (result exnref)
      (try_table (catch_all_ref $caught) (call $throw (local.get $value)))
      (unreachable)))
  (func $unwrap (param $exception exnref) (result i32)
    (block $caught (result i32)
      (try_table (catch $number $caught) (throw_ref (local.get $exception)))
      (unreachable)))

  (func (export "_initialize") (global.set $held (call $wrap (i32.const 7))))
  (func (export "constant") (call $output_write (i32.const 64) (i32.const 8)))

  ;; Each byte of the input is an order, and the output is what is then held.
  (func $orders (export "orders") (local $at i64) (local $order i32)
    (block $done (loop $next
      (br_if $done (i64.ge_u (local.get $at) (call $input_length)))
      (local.set $order (call $input_load (local.get $at)))
      (if (i32.eq (local.get $order) (i32.const 0)) (then (throw_ref (global.get $held))))
      (if (i32.eq (local.get $order) (i32.const 1)) (then (call $trap_in_chain)))
      (if (i32.eq (local.get $order) (i32.const 2)) (then (call $write (call $chain (i32.const 3)))))
      (if (i32.eq (local.get $order) (i32.const 3)) (then (call $legacy_uncaught)))
      (if (i32.eq (local.get $order) (i32.const 4)) (then (call $legacy)))
      (global.set $held (call $wrap (i32.add (local.get $order) (call $unwrap (global.get $held)))))
      (local.set $at (i64.add (local.get $at) (i64.const 1)))
      (br $next)))
    (call $write (call $deeper)))
  ;; This is entered at the depth at which the trampoline of $trap_in_chain runs.
  (func $deeper (result i32) (call $deeper_still))
  (func $deeper_still (result i32) (call $deepest))
  (func $deepest (result i32) (return_call $unwrap (global.get $held)))
  (func $trap_in_chain (return_call $trap))
  (func $trap (unreachable))

  ;; A local keeps what was written to it before the throw.
  (func (export "local") (local $value i32)
    (block $caught
      (try_table (catch_all $caught) (local.set $value (i32.const 5)) (call $throw (i32.const 0))))
    (call $write (local.get $value)))

  (func (export "payload") (local $all (tuple i64 f32 f64 v128 exnref))
    (local.set $all (block $caught (result i64 f32 f64 v128 exnref)
      (try_table (catch $mixed $caught)
        (throw $mixed (i64.const -2) (f32.const 1.5) (f64.const -0.25) (v128.const i64x2 3 4) (global.get $held)))
      (unreachable)))
    (i64.store (i32.const 0) (tuple.extract 5 0 (local.get $all)))
    (f32.store (i32.const 8) (tuple.extract 5 1 (local.get $all)))
    (f64.store (i32.const 12) (tuple.extract 5 2 (local.get $all)))
    (v128.store (i32.const 20) (tuple.extract 5 3 (local.get $all)))
    (i32.store (i32.const 36) (call $unwrap (tuple.extract 5 4 (local.get $all))))
    (call $output_write (i32.const 0) (i32.const 40)))

  ;; More arguments than a processor has registers for. Each step moves them round by one.
  (func $rotate (type $wide)
    (if (i32.eqz (local.get 0)) (then (return (local.get 1))))
    (return_call_indirect (type $wide) (i32.sub (local.get 0) (i32.const 1))
      (local.get 2) (local.get 3) (local.get 4) (local.get 5) (local.get 6) (local.get 7)
      (local.get 8) (local.get 9) (local.get 10) (local.get 11) (local.get 1) (i32.const 0)))
  (func $chain (param $steps i32) (result i32)
    (return_call $rotate (local.get $steps) (i32.const 0) (i32.const 1) (i32.const 2) (i32.const 3) (i32.const 4)
      (i32.const 5) (i32.const 6) (i32.const 7) (i32.const 8) (i32.const 9) (i32.const 10)))
  (func (export "long_chain") (call $write (call $chain (i32.const 100000))))

  ;; Tail calls of the kernel, of what the kernel passes on, and of the host.
  (func $length (result i64) (return_call $input_length))
  (func $status (result i32) (return_call $http_status))
  (func (export "imports")
    (i32.store (i32.const 0) (i32.add (i32.const 9) (i32.add (call $status) (i32.wrap_i64 (call $length)))))
    (return_call $output_write (i32.const 0) (i32.const 4)))

  (func $endless_chain (export "endless_chain") (return_call $endless_chain))
  (func (export "endless_throwing") (loop $again (try_table (catch_all $again) (call $throw (i32.const 0)))))
  (func (export "hoard") (loop $again (drop (call $wrap (i32.const 0))) (br $again)))
  (func $uncaught (export "uncaught") (call $throw (i32.const 1)))
  (func (export "null") (throw_ref (ref.null exn)))

  ;; None of these can catch what ends it.
  (func (export "guard_trap") (block $caught (try_table (catch_all $caught) (call $trap))))
  (func (export "guard_fuel") (block $caught (try_table (catch_all $caught) (call $endless_chain))))
  (func (export "guard_exit") (block $caught (try_table (catch_all $caught) (call $exit (i32.const 3)))))
  (func (export "guard_import")
    (block $caught (try_table (catch_all $caught) (call $output_write (i32.const -1) (i32.const 2)))))
  (func $guard_depth (export "guard_depth") (block $caught (try_table (catch_all $caught) (call $guard_depth))))

  ;; The legacy form. This throws again what it caught first, not what it caught last.
  (func $relay
    (try $outer
      (do (try (do (throw_ref (global.get $held))) (delegate $outer)))
      (catch_all
        (try
          (do (try $inner (do (call $throw (i32.const -1))) (catch_all (rethrow $inner))))
          (catch_all (rethrow $outer))))))
  (func $legacy (export "legacy") (try (do (call $relay)) (catch $number (call $write (pop i32)))))
  (func $legacy_uncaught (export "legacy_uncaught") (call $relay))
  (func (export "legacy_hoard")
    (loop $again
      (try (do (try $inner (do (call $throw (i32.const 0))) (catch_all (rethrow $inner)))) (catch_all))
      (br $again)))
  (func (export "legacy_guard_trap") (try (do (call $trap)) (catch_all)))

  ;; The second access would trap, and the throw comes between the two.
  (func (export "throw_before_trap") (local $at i32)
    (block $caught (try_table (catch_all $caught)
      (drop (i32.load offset=65000 (local.get $at)))
      (call $throw (i32.const 0))
      (drop (i32.load offset=65536 (local.get $at)))))))

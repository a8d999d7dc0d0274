;; run makes kernel calls as its input says, and outputs each one's answer. An
;; order is three words: an operation, a slot that holds a handle, and a number.
;; It uses Extism's ABI alone, so that Extism can run it too.
(module
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "free" (func $free (param i64)))
  (import "extism:host/env" "length" (func $length (param i64) (result i64)))
  (import "extism:host/env" "length_unsafe" (func $length_unsafe (param i64) (result i64)))
  (import "extism:host/env" "load_u8" (func $load_u8 (param i64) (result i32)))
  (import "extism:host/env" "load_u64" (func $load_u64 (param i64) (result i64)))
  (import "extism:host/env" "store_u8" (func $store_u8 (param i64 i32)))
  (import "extism:host/env" "store_u64" (func $store_u64 (param i64 i64)))
  (import "extism:host/env" "input_length" (func $input_length (result i64)))
  (import "extism:host/env" "input_load_u8" (func $input_load_u8 (param i64) (result i32)))
  (import "extism:host/env" "input_load_u64" (func $input_load_u64 (param i64) (result i64)))
  (import "extism:host/env" "output_set" (func $output_set (param i64 i64)))
  (import "extism:host/env" "var_get" (func $var_get (param i64) (result i64)))
  (import "extism:host/env" "var_set" (func $var_set (param i64 i64)))
  (import "extism:host/env" "config_get" (func $config_get (param i64) (result i64)))
  ;; The memory holds the slots.
  (memory (export "memory") 1)

  (func $obey (param $operation i32) (param $slot i32) (param $n i64) (result i64)
    (local $handle i64) (local $at i64)
    (local.set $handle (i64.load (local.get $slot)))
    (local.set $at (i64.add (local.get $handle) (local.get $n)))
    (block $input_u64 (block $input_u8 (block $config (block $var_get (block $var_set (block $load_u64 (block $load_u8
      (block $store_u64 (block $store_u8 (block $length_unsafe (block $length (block $free (block $alloc
        (br_table $alloc $free $length $length_unsafe $store_u8 $store_u64 $load_u8 $load_u64
          $var_set $var_get $config $input_u8 $input_u64 (local.get $operation)))
      (return (call $keep (local.get $slot) (call $alloc (local.get $n)))))
      (call $free (local.get $handle))
      (i64.store (local.get $slot) (i64.const 0))
      (return (call $length (local.get $handle))))
      (return (call $length (local.get $at))))
      (return (call $length_unsafe (local.get $handle))))
      (call $store_u8 (local.get $at) (i32.wrap_i64 (i64.mul (local.get $n) (i64.const 77))))
      (return (i64.const 0)))
      (call $store_u64 (local.get $at) (i64.mul (local.get $n) (i64.const 0x9e3779b97f4a7c15)))
      (return (i64.const 0)))
      (return (i64.extend_i32_u (call $load_u8 (local.get $at)))))
      (return (call $load_u64 (local.get $at))))
      (call $var_set (call $letter (local.get $n)) (local.get $handle))
      (i64.store (local.get $slot) (i64.const 0))
      (return (call $length (local.get $handle))))
      (return (call $keep (local.get $slot) (call $var_get (call $letter (local.get $n))))))
      (return (call $keep (local.get $slot) (call $config_get (call $letter (local.get $n))))))
      (return (i64.extend_i32_u (call $input_load_u8 (local.get $n)))))
    (call $input_load_u64 (local.get $n)))

  (func $keep (param $slot i32) (param $handle i64) (result i64)
    (i64.store (local.get $slot) (local.get $handle))
    (call $length (local.get $handle)))

  (func $letter (param $n i64) (result i64)
    (local $block i64)
    (local.set $block (call $alloc (i64.const 1)))
    (call $store_u8 (local.get $block) (i32.wrap_i64 (local.get $n)))
    (local.get $block))

  (func (export "run") (result i32)
    (local $at i64) (local $count i64) (local $output i64)
    (local.set $output (call $alloc (i64.div_u (call $input_length) (i64.const 3))))
    (loop $next
      (call $store_u64 (i64.add (local.get $output) (local.get $count))
        (call $obey
          (i32.wrap_i64 (call $input_load_u64 (local.get $at)))
          (i32.shl (i32.wrap_i64 (call $input_load_u64 (i64.add (local.get $at) (i64.const 8)))) (i32.const 3))
          (call $input_load_u64 (i64.add (local.get $at) (i64.const 16)))))
      (local.set $count (i64.add (local.get $count) (i64.const 8)))
      (local.set $at (i64.add (local.get $at) (i64.const 24)))
      (br_if $next (i64.lt_u (local.get $at) (call $input_length))))
    (call $output_set (local.get $output) (local.get $count))
    (i32.const 0)))

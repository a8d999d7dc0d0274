;; The Extism kernel: the memory through which a guest and its host exchange
;; blocks of bytes. Guests call it a byte or a word at a time, so it is
;; WebAssembly, and those calls never cross into Go.
;;
;; It is not metered, so no function may loop. A guest can overwrite block
;; headers, which confuses only itself: every access stays inside this memory,
;; and nothing is written at or beyond $top.
;;
;;   0     the first free block of each size class, 4 bytes each
;;   512   blocks, up to $top
;;
;; A block is a 16-byte header and then its data. Its handle is the address of
;; the data. The header holds, 4 bytes each:
;;
;;   0   the handle xor 0x5ea1b10c while the block is live, else zero
;;   4   the length
;;   8   the next free block of its class
(module
  (import "spanseal:kernel" "exhausted" (func $exhausted))

  ;; What needs the host. A guest's imports resolve to one module, so they pass
  ;; through this one.
  (func (export "reset") (import "spanseal:kernel" "reset"))
  (func (export "config_get") (import "spanseal:kernel" "config_get") (param i64) (result i64))
  (func (export "var_get") (import "spanseal:kernel" "var_get") (param i64) (result i64))
  (func (export "var_set") (import "spanseal:kernel" "var_set") (param i64 i64))
  (func (export "http_request") (import "spanseal:kernel" "http_request") (param i64 i64) (result i64))
  (func (export "http_status_code") (import "spanseal:kernel" "http_status_code") (result i32))
  (func (export "http_headers") (import "spanseal:kernel" "http_headers") (result i64))
  (func (export "get_log_level") (import "spanseal:kernel" "get_log_level") (result i32))
  (func (export "log_trace") (import "spanseal:kernel" "log_trace") (param i64))
  (func (export "log_debug") (import "spanseal:kernel" "log_debug") (param i64))
  (func (export "log_info") (import "spanseal:kernel" "log_info") (param i64))
  (func (export "log_warn") (import "spanseal:kernel" "log_warn") (param i64))
  (func (export "log_error") (import "spanseal:kernel" "log_error") (param i64))

  ;; The meter that an instance's modules share. Guests cannot import it.
  (func (export "refill") (import "spanseal:kernel" "refill"))
  (global (export "counter") (mut i64) (i64.const 0))

  (memory 1)

  (global $top (export "$top") (mut i64) (i64.const 512))
  (global $input (export "$input") (mut i64) (i64.const 0))
  (global $input_length (export "$input_length") (mut i64) (i64.const 0))
  (global $output (export "$output") (mut i64) (i64.const 0))
  (global $output_length (export "$output_length") (mut i64) (i64.const 0))
  (global $error (export "$error") (mut i64) (i64.const 0))

  ;; Sizes are rounded up to three significant bits, and to at least 8 bytes, so
  ;; a block wastes under a quarter and fits any request of its class. $shift is
  ;; the number of bits below those three.
  (func $shift (param $size i64) (result i64)
    (i64.sub (i64.const 61)
      (i64.clz (i64.or (i64.sub (local.get $size) (i64.const 1)) (i64.const 32)))))

  ;; $free_list is the address of the list for a size from 1 to 2^32.
  (func $free_list (param $size i64) (result i32)
    (local $shift i64)
    (local.set $shift (call $shift (local.get $size)))
    (i32.wrap_i64
      (i64.shl
        (i64.add
          (i64.shl (i64.sub (local.get $shift) (i64.const 3)) (i64.const 2))
          (i64.shr_u (i64.sub (local.get $size) (i64.const 1)) (local.get $shift)))
        (i64.const 2))))

  ;; $inside says whether a range lies among the blocks.
  (func $inside (param $at i64) (param $length i64) (result i32)
    (i32.and
      (i32.and
        (i64.ge_u (local.get $at) (i64.const 528))
        (i64.lt_u (local.get $at) (global.get $top)))
      (i64.le_u (local.get $length) (i64.sub (global.get $top) (local.get $at)))))

  ;; $extend makes a block at the top. A spare word stays above it, so that a
  ;; word can be read from any address below.
  (func $extend (param $size i64) (result i32)
    (local $handle i64) (local $top i64) (local $missing i32)
    (local.set $handle (i64.add (global.get $top) (i64.const 16)))
    (local.set $top
      (i64.add
        (i64.add (local.get $handle) (i64.const 1))
        (i64.or
          (i64.sub (local.get $size) (i64.const 1))
          (i64.sub (i64.shl (i64.const 1) (call $shift (local.get $size))) (i64.const 1)))))
    (local.set $missing
      (i32.sub
        (i32.wrap_i64 (i64.shr_u (i64.add (local.get $top) (i64.const 65543)) (i64.const 16)))
        (memory.size)))
    (if (i32.gt_s (local.get $missing) (i32.const 0))
      (then
        (if (i32.lt_s (memory.grow (local.get $missing)) (i32.const 0))
          (then (call $exhausted)))))
    (global.set $top (local.get $top))
    (i32.wrap_i64 (local.get $handle)))

  (func (export "alloc") (param $size i64) (result i64)
    (local $list i32) (local $handle i32) (local $header i32)
    (if (i64.eqz (local.get $size)) (then (return (i64.const 0))))
    (if (i64.gt_u (local.get $size) (i64.const 0xffffffff)) (then (call $exhausted)))
    (local.set $list (call $free_list (local.get $size)))
    (local.set $handle (i32.load (local.get $list)))
    (if (call $inside (i64.extend_i32_u (local.get $handle)) (local.get $size))
      (then (i32.store (local.get $list) (i32.load (i32.sub (local.get $handle) (i32.const 8)))))
      (else (local.set $handle (call $extend (local.get $size)))))
    (local.set $header (i32.sub (local.get $handle) (i32.const 16)))
    (i32.store (local.get $header) (i32.xor (local.get $handle) (i32.const 0x5ea1b10c)))
    (i64.store32 offset=4 (local.get $header) (local.get $size))
    (i64.extend_i32_u (local.get $handle)))

  ;; length is zero for anything but a live block's handle.
  (func $length (export "length") (export "length_unsafe") (param $handle i64) (result i64)
    (local $header i32) (local $length i64)
    (if (i32.eqz (call $inside (local.get $handle) (i64.const 0))) (then (return (i64.const 0))))
    (local.set $header (i32.sub (i32.wrap_i64 (local.get $handle)) (i32.const 16)))
    (local.set $length (i64.load32_u offset=4 (local.get $header)))
    (select (local.get $length) (i64.const 0)
      (i32.and
        (i32.eq
          (i32.load (local.get $header))
          (i32.xor (i32.wrap_i64 (local.get $handle)) (i32.const 0x5ea1b10c)))
        (call $inside (local.get $handle) (local.get $length)))))

  ;; free leaves the data as it is: some kits free a block after making it the output.
  (func (export "free") (param $handle i64)
    (local $length i64) (local $list i32) (local $header i32)
    (local.set $length (call $length (local.get $handle)))
    (if (i64.eqz (local.get $length)) (then (return)))
    (local.set $list (call $free_list (local.get $length)))
    (local.set $header (i32.sub (i32.wrap_i64 (local.get $handle)) (i32.const 16)))
    (i32.store (local.get $header) (i32.const 0))
    (i32.store offset=8 (local.get $header) (i32.load (local.get $list)))
    (i64.store32 (local.get $list) (local.get $handle))
    (if (i64.eq (local.get $handle) (global.get $input))
      (then (global.set $input_length (i64.const 0)))))

  ;; Out of range, a load gives zero and a store does nothing.
  (func (export "load_u8") (param $at i64) (result i32)
    (if (result i32) (i64.lt_u (local.get $at) (global.get $top))
      (then (i32.load8_u (i32.wrap_i64 (local.get $at))))
      (else (i32.const 0))))

  (func (export "load_u64") (param $at i64) (result i64)
    (if (result i64) (i64.lt_u (local.get $at) (global.get $top))
      (then (i64.load (i32.wrap_i64 (local.get $at))))
      (else (i64.const 0))))

  (func (export "store_u8") (param $at i64) (param $value i32)
    (if (i64.lt_u (local.get $at) (global.get $top))
      (then (i32.store8 (i32.wrap_i64 (local.get $at)) (local.get $value)))))

  (func (export "store_u64") (param $at i64) (param $value i64)
    (if (i64.le_u (local.get $at) (i64.sub (global.get $top) (i64.const 8)))
      (then (i64.store (i32.wrap_i64 (local.get $at)) (local.get $value)))))

  (func (export "input_load_u8") (param $at i64) (result i32)
    (if (result i32) (i64.lt_u (local.get $at) (global.get $input_length))
      (then (i32.load8_u (i32.wrap_i64 (i64.add (global.get $input) (local.get $at)))))
      (else (i32.const 0))))

  (func (export "input_load_u64") (param $at i64) (result i64)
    (if (result i64) (i64.lt_u (local.get $at) (global.get $input_length))
      (then (i64.load (i32.wrap_i64 (i64.add (global.get $input) (local.get $at)))))
      (else (i64.const 0))))

  (func (export "input_set") (param $at i64) (param $length i64)
    (if (call $inside (local.get $at) (local.get $length))
      (then
        (global.set $input (local.get $at))
        (global.set $input_length (local.get $length)))))

  (func (export "output_set") (param $at i64) (param $length i64)
    (if (call $inside (local.get $at) (local.get $length))
      (then
        (global.set $output (local.get $at))
        (global.set $output_length (local.get $length)))))

  (func (export "error_set") (param $handle i64)
    (if (i32.or (i64.eqz (local.get $handle)) (call $inside (local.get $handle) (i64.const 0)))
      (then (global.set $error (local.get $handle)))))

  (func (export "input_offset") (result i64) (global.get $input))
  (func (export "input_length") (result i64) (global.get $input_length))
  (func (export "output_offset") (result i64) (global.get $output))
  (func (export "output_length") (result i64) (global.get $output_length))
  (func (export "error_get") (result i64) (global.get $error))

  (func (export "memory_bytes") (result i64)
    (i64.shl (i64.extend_i32_u (memory.size)) (i64.const 16))))

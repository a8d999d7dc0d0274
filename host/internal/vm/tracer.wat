;; The tracer keeps the stack of a traced call, so that a mark seldom has to leave
;; WebAssembly. Its memory has a slot of 16 bytes for each depth: the place of the
;; function at that depth, and then its stack pointer.
(module
  (import "spanseal:tracer/host" "sample" (func $sample (param $counter i64)))
  (import "spanseal:tracer/host" "reported" (func $reported))
  (memory (export "slots") 1 1)
  ;; The address of the slot that was marked last.
  (global $top (export "top") (mut i32) (i32.const 0))
  ;; A sample is taken once the counter is below this.
  (global $due (export "due") (mut i64) (i64.const 0x8000000000000000))

  (func (export "mark") (param $counter i64) (param $place i64) (param $pointer i32)
    ;; The fuel since the last mark was spent on the stack as it still stands.
    (if (i64.lt_s (local.get $counter) (global.get $due))
      (then (call $sample (local.get $counter))))
    ;; Eleven bits tell all depths apart.
    (global.set $top (i32.shl (i32.and (i32.wrap_i64 (local.get $counter)) (i32.const 0x7ff)) (i32.const 4)))
    (i64.store (global.get $top) (local.get $place))
    (i32.store offset=8 (global.get $top) (local.get $pointer))
    (if (i64.lt_s (local.get $place) (i64.const 0))
      (then (call $reported)))))

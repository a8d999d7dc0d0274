;; count counts its calls in a global, in memory and in a table, and outputs the
;; three. grow_table outputs what growing its table by a great deal gives.
(module
  (import "spanseal:host/v1" "output_write" (func $output_write (param i32 i32)))
  (memory 1)
  (global $calls (mut i32) (i32.const 0))
  (table $calls 0 funcref)
  (func (export "count")
    (global.set $calls (i32.add (global.get $calls) (i32.const 1)))
    (drop (table.grow $calls (ref.null func) (i32.const 1)))
    (i32.store8 (i32.const 0) (global.get $calls))
    (i32.store8 (i32.const 1) (i32.add (i32.load8_u (i32.const 1)) (i32.const 1)))
    (i32.store8 (i32.const 2) (table.size $calls))
    (call $output_write (i32.const 0) (i32.const 3)))
  (func (export "grow_table")
    (i32.store (i32.const 0) (table.grow $calls (ref.null func) (i32.const 0x7000000)))
    (call $output_write (i32.const 0) (i32.const 4))))

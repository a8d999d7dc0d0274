;; Each function spends a known amount of fuel, which its comment gives.
(module
  (memory 1)
  ;; 4
  (func $leaf (export "leaf") (drop (i32.add (i32.const 1) (i32.const 2))))
  ;; 2, and 6 for each of 10 passes
  (func $middle (export "middle") (local $left i32)
    (local.set $left (i32.const 10))
    (loop $again
      (call $leaf)
      (br_if $again (local.tee $left (i32.sub (local.get $left) (i32.const 1))))))
  ;; 2, 2 and 8 for memory.grow with its operand and drop, and 4,096 for each of 3 pages
  (func (export "run") (call $middle) (call $leaf) (drop (memory.grow (i32.const 3)))))

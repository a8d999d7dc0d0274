;; Catches what "middle" passes on from "thrower", by the tag that it imports.
(module
  (import "middle" "run" (func $middle))
  (import "thrower" "number" (tag $number (param i32)))
  (tag $own (param i32))
  (func (export "run") (result i32)
    (i32.add (i32.const 100) (block $theirs (result i32)
      (return (block $ours (result i32)
        (try_table (catch $own $ours) (catch $number $theirs) (call $middle))
        (unreachable)))))))

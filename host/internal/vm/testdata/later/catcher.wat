;; Catches what "middle" passes on from "thrower", by the tag that it imports.
(module
  (import "middle" "run" (func $middle))
  (import "thrower" "number" (tag $number (param i32)))
  (tag $own (param i32))
  (table $held 1 exnref)
  ;; Gives 0 if the table is empty, and fills it.
  (func (export "fill_table") (result i32)
    (i32.eqz (ref.is_null (table.get $held (i32.const 0))))
    (table.set $held (i32.const 0) (block $caught (result exnref)
      (try_table (catch_all_ref $caught) (call $middle))
      (unreachable))))
  (func (export "run") (result i32)
    (i32.add (i32.const 100) (block $theirs (result i32)
      (return (block $ours (result i32)
        (try_table (catch $own $ours) (catch $number $theirs) (call $middle))
        (unreachable)))))))

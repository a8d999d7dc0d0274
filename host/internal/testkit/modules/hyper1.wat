;; A plugin with hyper-mcp's first interface. Its one tool logs its request.
(module
  (import "extism:host/env" "input_offset" (func $input (result i64)))
  (import "extism:host/env" "log_info" (func $log (param i64)))
  (import "spanseal:host/v1" "output_write" (func $output (param i32 i32)))
  (memory 1)
  (data (i32.const 0) "{\"tools\":[{\"name\":\"greet\",\"description\":\"Greets someone.\",\"inputSchema\":{\"type\":\"object\",\"required\":[\"who\"]}}]}")
  (data (i32.const 256) "{\"content\":[{\"type\":\"text\",\"text\":\"Hello.\"}]}")
  (func (export "describe")
    (call $output (i32.const 0) (i32.const 111)))
  (func (export "call")
    (call $log (call $input))
    (call $output (i32.const 256) (i32.const 45))))

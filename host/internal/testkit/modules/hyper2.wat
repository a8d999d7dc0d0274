;; A plugin with hyper-mcp's second interface. Its one tool logs its request and
;; the host's roots.
(module
  (import "extism:host/env" "input_offset" (func $input (result i64)))
  (import "extism:host/env" "log_info" (func $log (param i64)))
  (import "spanseal:host/v1" "output_write" (func $output (param i32 i32)))
  (import "extism:host/user" "list_roots" (func $list_roots (result i64)))
  (import "extism:host/user" "notify_logging_message" (func $notify (param i64)))
  (memory 1)
  (data (i32.const 0) "{\"tools\":[{\"name\":\"greet\",\"description\":\"Greets someone.\",\"inputSchema\":{\"type\":\"object\",\"required\":[\"who\"]}}]}")
  (data (i32.const 256) "{\"content\":[{\"type\":\"text\",\"text\":\"Hello.\"}]}")
  (func (export "list_tools")
    (call $output (i32.const 0) (i32.const 111)))
  (func (export "call_tool")
    (call $log (call $input))
    (call $notify (call $list_roots))
    (call $output (i32.const 256) (i32.const 45))))

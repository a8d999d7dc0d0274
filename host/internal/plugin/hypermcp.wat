;; The functions that hyper-mcp offers its plugins, for a host that has no client to
;; ask. This module is pinned in locks, so a change to it makes each be approved again.
(module
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "error_set" (func $error_set (param i64)))
  (import "extism:host/env" "log_info" (func $log_info (param i64)))
  (import "spanseal:host/v1" "memory_write" (func $memory_write (param i64 i32 i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (memory 1 1)
  (data (i32.const 0) "{\"roots\":[]}")
  (data (i32.const 16) "it asked for a user, a model or a credential, which a sandboxed tool cannot reach")

  (func $block (param $at i32) (param $length i32) (result i64)
    (local $handle i64)
    (local.set $handle (call $alloc (i64.extend_i32_u (local.get $length))))
    (call $memory_write (local.get $handle) (local.get $at) (local.get $length))
    (local.get $handle))

  (func (export "list_roots") (result i64)
    (call $block (i32.const 0) (i32.const 12)))

  (func (export "notify_logging_message") (param i64)
    (call $log_info (local.get 0)))

  (func (export "notify_progress") (export "notify_resource_updated") (export "notify_url_elicitation_completed")
    (param i64))

  (func (export "notify_prompt_list_changed") (export "notify_resource_list_changed") (export "notify_tool_list_changed"))

  (func (export "create_elicitation") (export "create_message") (export "get_access_token") (export "get_keyring_secret")
    (param i64) (result i64)
    (call $error_set (call $block (i32.const 16) (i32.const 81)))
    (call $exit (i32.const 1))
    (unreachable)))

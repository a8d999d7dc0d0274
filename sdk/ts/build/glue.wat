;; The glue between QuickJS and the host. It starts the engine, evaluates the script,
;; and gives it one global function, __spanseal, through which src/native.ts reaches
;; the host. src/runtime.ts adds the methods start, call, rejected and exhausted.
;;
;; A value of the engine is an i64, with its tag in the upper half.
(module
  (import "env" "memory" (memory 0))
  (import "env" "__indirect_function_table" (table 0 funcref))
  (import "env" "__memory_base" (global $data i32))
  (import "env" "__table_base" (global $functions i32))
  (import "env" "script" (global $script i32))
  (import "env" "script_size" (global $script_size i32))

  (import "env" "qjs_init" (func $qjs_init (result i32)))
  (import "env" "qjs_get_context_ptr" (func $context (result i32)))
  (import "env" "qjs_get_runtime_ptr" (func $runtime (result i32)))
  (import "env" "qjs_get_allocated_size" (func $allocated (result i32)))
  (import "env" "qjs_ext_encoding_init" (func $add_encoding (param i32 i32) (result i32)))
  (import "env" "qjs_ext_headers_init" (func $add_headers (param i32 i32) (result i32)))
  (import "env" "qjs_ext_structured_clone_init" (func $add_clone (param i32 i32) (result i32)))
  (import "env" "qjs_ext_url_init" (func $add_url (param i32 i32) (result i32)))
  (import "env" "malloc" (func $malloc (param i32) (result i32)))
  (import "env" "free" (func $free (param i32)))
  (import "env" "JS_Call" (func $JS_Call (param i32 i64 i64 i32 i32) (result i64)))
  (import "env" "JS_EvalFunction" (func $JS_EvalFunction (param i32 i64) (result i64)))
  (import "env" "JS_ExecutePendingJob" (func $JS_ExecutePendingJob (param i32 i32) (result i32)))
  (import "env" "JS_FreeValue" (func $JS_FreeValue (param i32 i64)))
  (import "env" "JS_GetException" (func $JS_GetException (param i32) (result i64)))
  (import "env" "JS_GetGlobalObject" (func $JS_GetGlobalObject (param i32) (result i64)))
  (import "env" "JS_GetPropertyStr" (func $JS_GetPropertyStr (param i32 i64 i32) (result i64)))
  (import "env" "JS_GetUint8Array" (func $JS_GetUint8Array (param i32 i32 i64) (result i32)))
  (import "env" "JS_NewCFunction2" (func $JS_NewCFunction2 (param i32 i32 i32 i32 i32 i32) (result i64)))
  (import "env" "JS_ReadObject" (func $JS_ReadObject (param i32 i32 i32 i32) (result i64)))
  (import "env" "JS_ResolveModule" (func $JS_ResolveModule (param i32 i64) (result i32)))
  (import "env" "JS_RunGC" (func $JS_RunGC (param i32)))
  (import "env" "JS_SetGCThreshold" (func $JS_SetGCThreshold (param i32 i32)))
  (import "env" "JS_SetHostPromiseRejectionTracker" (func $JS_SetHostPromiseRejectionTracker (param i32 i32 i32)))
  (import "env" "JS_SetMaxStackSize" (func $JS_SetMaxStackSize (param i32 i32)))
  (import "env" "JS_SetPropertyStr" (func $JS_SetPropertyStr (param i32 i64 i32 i64) (result i32)))
  (import "env" "JS_ToInt32" (func $JS_ToInt32 (param i32 i32 i64) (result i32)))

  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "free" (func $free_block (param i64)))
  (import "extism:host/env" "length" (func $length (param i64) (result i64)))
  (import "extism:host/env" "load_u8" (func $load_u8 (param i64) (result i32)))
  (import "extism:host/env" "load_u64" (func $load_u64 (param i64) (result i64)))
  (import "extism:host/env" "store_u8" (func $store_u8 (param i64 i32)))
  (import "extism:host/env" "store_u64" (func $store_u64 (param i64 i64)))
  (import "extism:host/env" "input_offset" (func $input_offset (result i64)))
  (import "extism:host/env" "input_length" (func $input_length (result i64)))
  (import "extism:host/env" "output_set" (func $output_set (param i64 i64)))
  (import "extism:host/env" "error_set" (func $error_set (param i64)))
  (import "extism:host/env" "config_get" (func $config_get (param i64) (result i64)))
  (import "extism:host/env" "log_debug" (func $log_debug (param i64)))
  (import "extism:host/env" "log_info" (func $log_info (param i64)))
  (import "extism:host/env" "log_warn" (func $log_warn (param i64)))
  (import "extism:host/env" "log_error" (func $log_error (param i64)))
  (import "extism:host/env" "http_request" (func $http_request (param i64 i64) (result i64)))
  (import "extism:host/env" "http_status_code" (func $http_status (result i32)))
  (import "extism:host/env" "http_headers" (func $http_headers (result i64)))
  (import "spanseal:host/v1" "blob_size" (func $blob_size (param i32) (result i64)))
  (import "spanseal:host/v1" "blob_read" (func $blob_read (param i32 i64 i32 i32)))
  (import "spanseal:host/v1" "blob_create" (func $blob_create (result i32)))
  (import "spanseal:host/v1" "blob_write" (func $blob_write (param i32 i64 i32 i32)))
  (import "wasi_snapshot_preview1" "random_get" (func $random_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "poll_oneoff" (func $poll_oneoff (param i32 i32 i32 i32) (result i32)))

  ;; Only the first three words concern the host, which reads them to trace a call.
  ;;    0  the engine's runtime
  ;;    4  the address, and at 8 the length, of the stack of an uncaught error
  ;;   12  a word of scratch
  ;;   16  three arguments
  ;;   40  the value of __spanseal
  ;;   48  names
  (data (global.get $data)
    "\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00"
    "\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00"
    "__spanseal\00" "start\00" "call\00" "rejected\00" "exhausted\00")
  (func $at (param $offset i32) (result i32) (i32.add (global.get $data) (local.get $offset)))
  (global $name_of_native i32 (i32.const 48))
  (global $name_of_start i32 (i32.const 59))
  (global $name_of_call i32 (i32.const 65))
  (global $name_of_rejected i32 (i32.const 70))
  (global $name_of_exhausted i32 (i32.const 79))

  ;; After the first two come the operations, in the order of Op in src/native.ts.
  (elem (global.get $functions) $native $rejected
    $put $take $size $input_at $input_size $output $fail $config $debug $info $warn $error $request $status $headers
    $size_of_blob $read_blob $create_blob $write_blob $random $poll $run_job $keep_stack)

  (func $undefined (result i64) (i64.const 0x300000000))
  (func $exception (result i64) (i64.const 0x600000000))

  (func (export "_initialize") (local $ctx i32) (local $rt i32) (local $module i64) (local $evaluation i64)
    (call $must (call $qjs_init))
    (local.set $ctx (call $context))
    (local.set $rt (call $runtime))
    (i32.store (global.get $data) (local.get $rt))
    (call $must (call $add_encoding (local.get $ctx) (local.get $rt)))
    (call $must (call $add_headers (local.get $ctx) (local.get $rt)))
    (call $must (call $add_clone (local.get $ctx) (local.get $rt)))
    (call $must (call $add_url (local.get $ctx) (local.get $rt)))
    ;; Half of the engine's stack, which is the most that its makers allow.
    (call $JS_SetMaxStackSize (local.get $rt) (i32.const 0x80000))
    (call $JS_SetHostPromiseRejectionTracker (local.get $rt) (i32.add (global.get $functions) (i32.const 1)) (i32.const 0))
    (i64.store offset=40 (global.get $data) (call $JS_NewCFunction2 (local.get $ctx) (global.get $functions)
      (call $at (global.get $name_of_native)) (i32.const 5) (i32.const 0) (i32.const 0)))
    (drop (call $JS_SetPropertyStr (local.get $ctx) (call $JS_GetGlobalObject (local.get $ctx))
      (call $at (global.get $name_of_native)) (i64.load offset=40 (global.get $data))))

    (local.set $module (call $JS_ReadObject (local.get $ctx) (global.get $script) (global.get $script_size) (i32.const 1 (; bytecode ;))))
    (call $must (i64.eq (local.get $module) (call $exception)))
    (call $must (call $JS_ResolveModule (local.get $ctx) (local.get $module)))
    (local.set $evaluation (call $JS_EvalFunction (local.get $ctx) (local.get $module)))
    (call $must (i64.eq (local.get $evaluation) (call $exception)))
    (call $must (i64.eq (call $invoke (global.get $name_of_start) (local.get $evaluation) (call $undefined) (call $undefined)) (call $exception)))

    ;; Every call starts from here, so spare the small ones a collection and the growth of memory.
    (call $JS_RunGC (local.get $rt))
    (call $JS_SetGCThreshold (local.get $rt) (i32.add (call $allocated) (i32.const 0x800000)))
    (call $free (call $malloc (i32.const 0x20000))))

  (func $must (param $failed i32) (if (local.get $failed) (then unreachable)))

  ;; The linker gives each of the plugin's functions an export that calls this with its number.
  (func (export "call") (param $function i32) (result i32) (local $status i64)
    (local.set $status (call $invoke (global.get $name_of_call) (i64.extend_i32_u (local.get $function)) (call $undefined) (call $undefined)))
    ;; A lack of memory is the one error that a script cannot catch. The host names it, if the call fails without a message.
    (if (i64.eq (local.get $status) (call $exception))
      (then (drop (call $invoke (global.get $name_of_exhausted) (call $JS_GetException (call $context)) (call $undefined) (call $undefined)))))
    (i64.ne (local.get $status) (i64.const 0)))

  (func $rejected (param $ctx i32) (param $promise i64) (param $reason i64) (param $handled i32) (param i32)
    (drop (call $invoke (global.get $name_of_rejected) (local.get $promise) (local.get $reason) (i64.extend_i32_u (local.get $handled)))))

  ;; invoke calls a method of __spanseal. JS_Call copies the arguments before any
  ;; script runs, so invoke may be entered again.
  (func $invoke (param $name i32) (param $a i64) (param $b i64) (param $c i64) (result i64) (local $method i64)
    (i64.store offset=16 (global.get $data) (local.get $a))
    (i64.store offset=24 (global.get $data) (local.get $b))
    (i64.store offset=32 (global.get $data) (local.get $c))
    (local.set $method (call $JS_GetPropertyStr (call $context) (i64.load offset=40 (global.get $data)) (call $at (local.get $name))))
    (call $JS_Call (call $context) (local.get $method) (call $undefined) (i32.const 3) (call $at (i32.const 16)))
    (call $JS_FreeValue (call $context) (local.get $method)))

  ;; Local time is UTC.
  (func (export "host_get_timezone_offset") (param i32 i32) (result i32) (i32.const 0))

  ;; native is __spanseal(op, a, b, c, d). An operation that gives -1 has left an exception.
  (type $operation (func (param i32 i32 i32 i32) (result i32)))
  (func $native (param $ctx i32) (param $this i64) (param $count i32) (param $args i32) (result i64) (local $result i32)
    (local.set $result (call_indirect (type $operation)
      (call $word (i64.load offset=8 (local.get $args))) (call $word (i64.load offset=16 (local.get $args)))
      (call $word (i64.load offset=24 (local.get $args))) (call $word (i64.load offset=32 (local.get $args)))
      (i32.add (i32.add (global.get $functions) (i32.const 2)) (i32.load (local.get $args)))))
    (select (call $exception) (i64.extend_i32_u (local.get $result)) (i32.eq (local.get $result) (i32.const -1))))

  ;; word returns the address of a Uint8Array's bytes, or else a number.
  (func $word (param $value i64) (result i32) (local $address i32)
    (if (i64.eq (local.get $value) (call $undefined)) (then (return (i32.const 0))))
    (if (i64.eq (i64.shr_s (local.get $value) (i64.const 32)) (i64.const -1 (; an object ;)))
      (then
        (local.set $address (call $JS_GetUint8Array (call $context) (call $at (i32.const 12)) (local.get $value)))
        (call $must (i32.eqz (local.get $address)))
        (return (local.get $address))))
    (call $must (call $JS_ToInt32 (call $context) (call $at (i32.const 12)) (local.get $value)))
    (i32.load offset=12 (global.get $data)))

  ;; put copies bytes into a new block of the host's.
  (func $put (param $from i32) (param $size i32) (param i32 i32) (result i32) (local $block i64) (local $done i32)
    (local.set $block (call $alloc (i64.extend_i32_u (local.get $size))))
    (loop $words
      (if (i32.ge_u (i32.sub (local.get $size) (local.get $done)) (i32.const 8)) (then
        (call $store_u64 (i64.add (local.get $block) (i64.extend_i32_u (local.get $done))) (i64.load (i32.add (local.get $from) (local.get $done))))
        (local.set $done (i32.add (local.get $done) (i32.const 8)))
        (br $words))))
    (loop $bytes
      (if (i32.lt_u (local.get $done) (local.get $size)) (then
        (call $store_u8 (i64.add (local.get $block) (i64.extend_i32_u (local.get $done))) (i32.load8_u (i32.add (local.get $from) (local.get $done))))
        (local.set $done (i32.add (local.get $done) (i32.const 1)))
        (br $bytes))))
    (i32.wrap_i64 (local.get $block)))

  ;; take copies bytes out of a block, and frees it unless told to keep it.
  (func $take (param $block i32) (param $to i32) (param $size i32) (param $keep i32) (result i32) (local $done i32)
    (loop $words
      (if (i32.ge_u (i32.sub (local.get $size) (local.get $done)) (i32.const 8)) (then
        (i64.store (i32.add (local.get $to) (local.get $done)) (call $load_u64 (i64.extend_i32_u (i32.add (local.get $block) (local.get $done)))))
        (local.set $done (i32.add (local.get $done) (i32.const 8)))
        (br $words))))
    (loop $bytes
      (if (i32.lt_u (local.get $done) (local.get $size)) (then
        (i32.store8 (i32.add (local.get $to) (local.get $done)) (call $load_u8 (i64.extend_i32_u (i32.add (local.get $block) (local.get $done)))))
        (local.set $done (i32.add (local.get $done) (i32.const 1)))
        (br $bytes))))
    (if (i32.eqz (local.get $keep)) (then (call $free_block (i64.extend_i32_u (local.get $block)))))
    (i32.const 0))

  (func $run_job (type $operation) (call $JS_ExecutePendingJob (call $runtime) (call $at (i32.const 12))))
  (func $keep_stack (type $operation)
    (i32.store offset=4 (global.get $data) (local.get 0)) (i32.store offset=8 (global.get $data) (local.get 1)) (i32.const 0))

  ;; The rest only give an import the type of an operation.
  (func $size (type $operation) (i32.wrap_i64 (call $length (i64.extend_i32_u (local.get 0)))))
  (func $input_at (type $operation) (i32.wrap_i64 (call $input_offset)))
  (func $input_size (type $operation) (i32.wrap_i64 (call $input_length)))
  (func $output (type $operation) (call $output_set (i64.extend_i32_u (local.get 0)) (i64.extend_i32_u (local.get 1))) (i32.const 0))
  (func $fail (type $operation) (call $error_set (i64.extend_i32_u (local.get 0))) (i32.const 0))
  (func $config (type $operation) (i32.wrap_i64 (call $config_get (i64.extend_i32_u (local.get 0)))))
  (func $debug (type $operation) (call $log_debug (i64.extend_i32_u (local.get 0))) (i32.const 0))
  (func $info (type $operation) (call $log_info (i64.extend_i32_u (local.get 0))) (i32.const 0))
  (func $warn (type $operation) (call $log_warn (i64.extend_i32_u (local.get 0))) (i32.const 0))
  (func $error (type $operation) (call $log_error (i64.extend_i32_u (local.get 0))) (i32.const 0))
  (func $request (type $operation) (i32.wrap_i64 (call $http_request (i64.extend_i32_u (local.get 0)) (i64.extend_i32_u (local.get 1)))))
  (func $status (type $operation) (call $http_status))
  (func $headers (type $operation) (i32.wrap_i64 (call $http_headers)))
  (func $size_of_blob (type $operation) (i32.wrap_i64 (call $blob_size (local.get 0))))
  (func $read_blob (type $operation) (call $blob_read (local.get 0) (i64.extend_i32_u (local.get 1)) (local.get 2) (local.get 3)) (i32.const 0))
  (func $create_blob (type $operation) (call $blob_create))
  (func $write_blob (type $operation) (call $blob_write (local.get 0) (i64.extend_i32_u (local.get 1)) (local.get 2) (local.get 3)) (i32.const 0))
  (func $random (type $operation) (call $random_get (local.get 0) (local.get 1)))
  (func $poll (type $operation) (call $poll_oneoff (local.get 0) (local.get 1) (i32.const 1) (call $at (i32.const 12)))))

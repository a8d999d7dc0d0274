// The host's functions, and the copying of bytes to and from it.
#include "spanseal.h"

// block is a handle to memory that the host holds; zero is none. The host takes over a block that it
// is handed, and the guest one that it is given.
typedef uint64_t block;

#define EXTISM(result, name, ...) \
    __attribute__((import_module("extism:host/env"), import_name(#name))) result extism_##name(__VA_ARGS__)

EXTISM(uint64_t, input_length, void);
EXTISM(block, alloc, uint64_t size);
EXTISM(void, free, block b);
EXTISM(uint64_t, length, block b);
EXTISM(void, error_set, block message);
EXTISM(block, config_get, block key);
EXTISM(block, var_get, block key);
EXTISM(void, var_set, block key, block value);
EXTISM(block, http_request, block head, block body);
EXTISM(int, http_status_code, void);
EXTISM(block, http_headers, void);
EXTISM(void, log_debug, block text);
EXTISM(void, log_info, block text);
EXTISM(void, log_warn, block text);
EXTISM(void, log_error, block text);

static block give(sp_str data);

#ifdef SP_PORTABLE

EXTISM(uint32_t, input_load_u8, uint64_t offset);
EXTISM(uint64_t, input_load_u64, uint64_t offset);
EXTISM(uint32_t, load_u8, block at);
EXTISM(uint64_t, load_u64, block at);
EXTISM(void, store_u8, block at, uint32_t value);
EXTISM(void, store_u64, block at, uint64_t value);
EXTISM(void, output_set, block b, uint64_t size);

// WebAssembly is little-endian, as Extism is, and needs no alignment.
typedef uint64_t __attribute__((aligned(1), may_alias)) word;

static void sp_input_read(size_t offset, char *dst, size_t size) {
    size_t at = 0;
    for (; at + 8 <= size; at += 8) *(word *)(dst + at) = extism_input_load_u64(offset + at);
    for (; at < size; at++) dst[at] = extism_input_load_u8(offset + at);
}

static void sp_memory_read(block b, char *dst, size_t size) {
    size_t at = 0;
    for (; at + 8 <= size; at += 8) *(word *)(dst + at) = extism_load_u64(b + at);
    for (; at < size; at++) dst[at] = extism_load_u8(b + at);
}

static void sp_memory_write(block b, const char *src, size_t size) {
    size_t at = 0;
    for (; at + 8 <= size; at += 8) extism_store_u64(b + at, *(const word *)(src + at));
    for (; at < size; at++) extism_store_u8(b + at, (unsigned char)src[at]);
}

static void sp_output_write(const char *src, size_t size) { extism_output_set(give((sp_str){src, size}), size); }

#else

SP_BULK(input_read) void sp_input_read(size_t offset, char *dst, size_t size);
SP_BULK(output_write) void sp_output_write(const char *src, size_t size);
SP_BULK(memory_read) void sp_memory_read(block b, char *dst, size_t size);
SP_BULK(memory_write) void sp_memory_write(block b, const char *src, size_t size);

// A shard starts with a name of eight bytes and the number of its parts. Each then has a row, in which
// a field ends where the next one starts, and a text where the next row's does.
enum { SHARD_NAME = 8, SHARD_HEADER = SHARD_NAME + 4 };
typedef struct {
    uint32_t id, title, extra, text, offset, size;
} shard_row;

size_t sp_shard_len(int blob) {
    uint32_t parts;
    sp_blob_read(blob, SHARD_NAME, &parts, sizeof parts);
    return parts;
}

static sp_str blob_range(int blob, uint32_t from, uint32_t to) {
    char *data = sp_alloc(to - from);
    sp_blob_read(blob, from, data, to - from);
    return (sp_str){data, to - from};
}

sp_part sp_shard_part(int blob, size_t i) {
    if (i >= sp_shard_len(blob)) sp_abort(SP("sp_shard_part: the shard has no such part"));
    shard_row row[2];
    sp_blob_read(blob, SHARD_HEADER + (int64_t)i * sizeof row[0], row, sizeof row);
    return (sp_part){
        .id = blob_range(blob, row[0].id, row[0].title),
        .title = blob_range(blob, row[0].title, row[0].extra),
        .text = blob_range(blob, row[0].text, row[1].text),
        .offset = row[0].offset,
    };
}

#endif

static block give(sp_str data) {
    if (data.len == 0) return 0;
    block b = extism_alloc(data.len);
    sp_memory_write(b, data.ptr, data.len);
    return b;
}

static sp_str take(block b) {
    if (b == 0) return (sp_str){0};
    size_t size = extism_length(b);
    char *data = sp_alloc(size);
    sp_memory_read(b, data, size);
    extism_free(b);
    return (sp_str){data, size};
}

sp_str sp_input(void) {
    size_t size = extism_input_length();
    char *data = sp_alloc(size);
    sp_input_read(0, data, size);
    return (sp_str){data, size};
}

sp_json *sp_input_json(void) {
    sp_json *input = sp_parse(sp_input());
    if (!input) sp_error(SP("the input is not JSON"));
    return input;
}

int sp_output(sp_str output) {
    sp_output_write(output.ptr, output.len);
    return 0;
}

int sp_output_json(const sp_json *output) {
    sp_str text = sp_encode(output);
    return text.ptr ? sp_output(text) : sp_error(SP("the output has invalid UTF-8, or nests too deeply"));
}

int sp_error(sp_str message) {
    extism_error_set(give(message));
    return 1;
}

void sp_abort(sp_str reason) {
    extism_log_error(give(reason));
    __builtin_trap();
}

sp_str sp_config(const char *key) { return take(extism_config_get(give(sp_cstr(key)))); }

sp_str sp_var(const char *key) { return take(extism_var_get(give(sp_cstr(key)))); }

void sp_set_var(const char *key, sp_str value) { extism_var_set(give(sp_cstr(key)), give(value)); }

void sp_log(sp_level level, sp_str text) {
    block line = give(text);
    switch (level) {
    case SP_DEBUG: extism_log_debug(line); break;
    case SP_INFO: extism_log_info(line); break;
    case SP_WARN: extism_log_warn(line); break;
    case SP_ERROR: extism_log_error(line); break;
    }
}

sp_response sp_http(const char *method, sp_str url, sp_json *headers, sp_str body) {
    sp_json *head = sp_object();
    sp_set(head, "method", sp_string(sp_cstr(method)));
    sp_set(head, "url", sp_string(url));
    if (headers) sp_set(head, "headers", headers);
    sp_response response = {.body = take(extism_http_request(give(sp_encode(head)), give(body)))};
    response.status = extism_http_status_code();
    response.headers = sp_parse(take(extism_http_headers()));
    return response;
}

// Memory and strings, and the few functions of the C library that a compiler takes for granted.
#include "spanseal.h"

enum { PAGE = 64 << 10, ALIGNMENT = 16 };

extern char __heap_base[];
static uintptr_t heap_top = (uintptr_t)__heap_base;

void *sp_alloc(size_t size) {
    uint64_t start = ((uint64_t)heap_top + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, end = start + size;
    uint64_t pages = end / PAGE + 1, have = __builtin_wasm_memory_size(0);
    if (pages > have && __builtin_wasm_memory_grow(0, pages - have) == SIZE_MAX) __builtin_trap();
    heap_top = end;
    return memset((void *)(uintptr_t)start, 0, size);
}

// Stock Extism keeps an instance from call to call, so each gives back what it took.
int sp_serve(int (*handler)(void)) {
    uintptr_t top = heap_top;
    int status = handler();
    heap_top = top;
    return status;
}

// With -mbulk-memory each of these built-ins is one instruction.
#ifndef __wasm_bulk_memory__
#error "compile the kit with -mbulk-memory"
#endif
#define WEAK __attribute__((weak))
WEAK void *memcpy(void *dst, const void *src, size_t size) { return __builtin_memcpy(dst, src, size); }
WEAK void *memmove(void *dst, const void *src, size_t size) { return __builtin_memmove(dst, src, size); }
WEAK void *memset(void *dst, int byte, size_t size) { return __builtin_memset(dst, byte, size); }

WEAK int memcmp(const void *a, const void *b, size_t size) {
    for (const unsigned char *x = a, *y = b; size > 0; size--, x++, y++)
        if (*x != *y) return *x - *y;
    return 0;
}

WEAK size_t strlen(const char *text) {
    size_t len = 0;
    while (text[len]) len++;
    return len;
}

sp_str sp_cstr(const char *text) { return (sp_str){text, strlen(text)}; }

bool sp_equal(sp_str a, sp_str b) { return a.len == b.len && memcmp(a.ptr, b.ptr, a.len) == 0; }

sp_str sp_concat(sp_str a, sp_str b) {
    if (a.len > SIZE_MAX - b.len) __builtin_trap();
    char *joined = sp_alloc(a.len + b.len);
    memcpy(joined, a.ptr, a.len);
    memcpy(joined + a.len, b.ptr, b.len);
    return (sp_str){joined, a.len + b.len};
}

ptrdiff_t sp_find(sp_str text, sp_str part) {
    if (part.len == 0) return 0;
    for (size_t at = 0; at + part.len <= text.len; at++)
        if (text.ptr[at] == part.ptr[0] && memcmp(text.ptr + at, part.ptr, part.len) == 0) return at;
    return -1;
}

sp_str sp_cut(sp_str *rest, sp_str separator) {
    sp_str before = *rest;
    ptrdiff_t at = sp_find(before, separator);
    if (at < 0) {
        *rest = (sp_str){0};
        return before;
    }
    *rest = (sp_str){before.ptr + at + separator.len, before.len - at - separator.len};
    return (sp_str){before.ptr, at};
}

static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

sp_str sp_trim(sp_str text) {
    while (text.len > 0 && is_space(text.ptr[0])) text.ptr++, text.len--;
    while (text.len > 0 && is_space(text.ptr[text.len - 1])) text.len--;
    return text;
}

sp_str sp_lower(sp_str text) {
    char *lower = sp_alloc(text.len);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        lower[i] = c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
    }
    return (sp_str){lower, text.len};
}

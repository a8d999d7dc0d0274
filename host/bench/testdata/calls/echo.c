// echo copies its input into its own memory and back out, a word at a time, as
// Extism's kits do.
#include <stdint.h>

#define EXTISM(name) __attribute__((import_module("extism:host/env"), import_name(#name)))

EXTISM(input_length) uint64_t input_length(void);
EXTISM(input_load_u8) uint32_t input_load_u8(uint64_t at);
EXTISM(input_load_u64) uint64_t input_load_u64(uint64_t at);
EXTISM(alloc) uint64_t block_alloc(uint64_t size);
EXTISM(store_u8) void store_u8(uint64_t at, uint32_t value);
EXTISM(store_u64) void store_u64(uint64_t at, uint64_t value);
EXTISM(output_set) void output_set(uint64_t at, uint64_t length);

enum { page = 65536 };

static uint8_t *buffer;
static uint32_t capacity;

__attribute__((export_name("echo"))) int32_t echo(void) {
  uint32_t length = input_length(), words = length / 8;
  if (length > capacity) {
    uint32_t pages = (length + page - 1) / page;
    buffer = (uint8_t *)(__builtin_wasm_memory_grow(0, pages) * page);
    capacity = pages * page;
  }
  for (uint32_t i = 0; i < words; i++) ((uint64_t *)buffer)[i] = input_load_u64(8 * i);
  for (uint32_t i = 8 * words; i < length; i++) buffer[i] = input_load_u8(i);

  uint64_t block = block_alloc(length);
  for (uint32_t i = 0; i < words; i++) store_u64(block + 8 * i, ((uint64_t *)buffer)[i]);
  for (uint32_t i = 8 * words; i < length; i++) store_u8(block + i, buffer[i]);
  output_set(block, length);
  return 0;
}

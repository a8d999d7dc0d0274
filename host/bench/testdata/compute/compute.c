// The workloads of the compute benchmark. compute.rs and go/ have the same five.
// Each returns a checksum, so that engines can be held to one answer.
#include <stdint.h>

#define EXPORT(name) __attribute__((export_name(#name))) uint64_t name(uint32_t rounds)

static uint32_t next(uint32_t *seed) {
  *seed = *seed * 1664525 + 1013904223;
  return *seed >> 8;
}

static uint32_t rotate(uint32_t x, int n) { return x << n | x >> (32 - n); }

// hash is the 32-bit MurmurHash3 mix over words, then FNV-1a over bytes.
EXPORT(hash) {
  enum { N = 1 << 14 };
  static uint32_t words[N];
  uint32_t seed = 1, h = 0;
  uint64_t fnv = 14695981039346656037u;
  for (int i = 0; i < N; i++) words[i] = next(&seed);
  while (rounds--) {
    for (int i = 0; i < N; i++)
      h = rotate(h ^ rotate(words[i] * 0xcc9e2d51, 15) * 0x1b873593, 13) * 5 + 0xe6546b64;
    for (int i = 0; i < N; i++) fnv = (fnv ^ ((uint8_t *)words)[i]) * 1099511628211u;
  }
  return fnv + h;
}

EXPORT(matmul) {
  enum { N = 96 };
  static double a[N][N], b[N][N], c[N][N];
  uint32_t seed = 2;
  double total = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = next(&seed) % 100 / 8.0, b[i][j] = next(&seed) % 100 / 8.0;
  while (rounds--) {
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) {
        double sum = 0;
        for (int k = 0; k < N; k++) sum += a[i][k] * b[k][j];
        c[i][j] = sum;
      }
    total += c[rounds % N][rounds % 7];
    a[rounds % N][0] += 1;
  }
  return (uint64_t)total;
}

static void quicksort(uint32_t *v, int low, int high) {
  while (low < high) {
    uint32_t pivot = v[low + (high - low) / 2];
    int i = low, j = high;
    while (i <= j) {
      while (v[i] < pivot) i++;
      while (v[j] > pivot) j--;
      if (i <= j) {
        uint32_t held = v[i];
        v[i++] = v[j];
        v[j--] = held;
      }
    }
    quicksort(v, low, j);
    low = i;
  }
}

EXPORT(sort) {
  enum { N = 1 << 14 };
  static uint32_t v[N];
  uint32_t seed = 3;
  uint64_t sum = 0;
  while (rounds--) {
    for (int i = 0; i < N; i++) v[i] = next(&seed);
    quicksort(v, 0, N - 1);
    sum += v[N / 3];
  }
  return sum;
}

static uint64_t fibonacci(uint32_t n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// recurse is the worst case for a meter: next to nothing but calls.
EXPORT(recurse) {
  uint64_t sum = 0;
  while (rounds--) sum += fibonacci(23 + rounds % 3);
  return sum;
}

// scan splits text into words, and counts them in a hash table.
EXPORT(scan) {
  enum { N = 1 << 16, SLOTS = 1 << 10 };
  static const char alphabet[] = "etaoin shrdlu ETAOIN cmfw, yp.\n7";
  static uint8_t text[N];
  uint32_t counts[SLOTS] = {0}, seed = 4;
  uint64_t lines = 0;
  for (int i = 0; i < N; i++) text[i] = alphabet[next(&seed) % 32];
  while (rounds--) {
    uint32_t word = 0;
    for (int i = 0; i < N; i++) {
      uint8_t c = text[i];
      if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
      if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
        word = word * 31 + c;
        continue;
      }
      if (word) counts[word % SLOTS]++;
      if (c == '\n') lines++;
      word = 0;
    }
  }
  return lines + counts['e'];
}

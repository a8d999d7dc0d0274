// Adds up a million numbers by tail calls, and then throws through a destructor. It
// brings the little that C++ needs of a library for that.
__attribute__((import_module("spanseal:host/v1"), import_name("output_write"))) void output_write(const void *, int);

static char thrown[16];
extern "C" void *__cxa_allocate_exception(unsigned long) { return thrown; }
extern "C" void __cxa_throw(void *exception, void *, void *) { __builtin_wasm_throw(0, exception); }
extern "C" void *__cxa_begin_catch(void *exception) { return exception; }
extern "C" void __cxa_end_catch() {}
namespace std {
void terminate() { __builtin_trap(); }
}
extern const int int_type __asm__("_ZTIi") = 0;

static unsigned results[3];

struct Guard {
  ~Guard() { results[1]++; }
};

static unsigned odd(unsigned left, unsigned sum);
static unsigned (*volatile next)(unsigned, unsigned) = odd;

__attribute__((noinline)) static unsigned even(unsigned left, unsigned sum) {
  if (left == 0) {
    results[0] = sum;
    throw 1;
  }
  __attribute__((musttail)) return next(left - 1, sum + left);
}

static unsigned odd(unsigned left, unsigned sum) { __attribute__((musttail)) return even(left - 1, sum + left); }

__attribute__((noinline)) static void guarded() {
  Guard guard;
  even(1000000, 0);
}

__attribute__((export_name("run"))) void run() {
  try {
    guarded();
  } catch (...) {
    results[2]++;
  }
  output_write(results, sizeof results);
}

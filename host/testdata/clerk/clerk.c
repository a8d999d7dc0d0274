// The clerk plays every part of a run in a few kilobytes, so that a run made
// with it can be stored and checked thousands of times. It finds its way in the
// host's JSON by looking for keys, which is enough for the tests' own texts.
#define HOST(name) __attribute__((import_module("spanseal:host/v1"), import_name(#name))) name
#define EXTISM(name) __attribute__((import_module("extism:host/env"), import_name(#name))) extism_##name
#define WASI(name) __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name))) name
#define EXPORT(name) __attribute__((export_name(#name))) int name(void)

typedef unsigned long long u64;

void HOST(input_read)(int offset, void *to, int length);
void HOST(output_write)(const void *from, int length);
u64 HOST(blob_size)(int blob);
void HOST(blob_read)(int blob, u64 offset, void *to, int length);
int HOST(blob_create)(void);
void HOST(blob_write)(int blob, u64 offset, const void *from, int length);
u64 EXTISM(input_length)(void);
u64 EXTISM(input_offset)(void);
u64 EXTISM(length)(u64 block);
u64 EXTISM(http_request)(u64 request, u64 body);
void EXTISM(log_warn)(u64 block);
void EXTISM(output_set)(u64 block, u64 length);
int WASI(random_get)(void *to, int length);
int WASI(clock_time_get)(int clock, u64 precision, u64 *time);

static char input[16384], output[8192], blob[8192];
static int written;

static const char *read_input(void) {
  input_read(0, input, extism_input_length());
  return input;
}

static int read_blob(int number) {
  int size = blob_size(number);
  blob_read(number, 0, blob, size);
  return size;
}

// after returns what follows the next key in text, or 0.
static const char *after(const char *text, const char *key) {
  for (; *text; text++) {
    int i = 0;
    while (key[i] && text[i] == key[i]) i++;
    if (!key[i]) return text + i;
  }
  return 0;
}

static void put(const char *text) {
  while (*text) output[written++] = *text++;
}

// put_string copies the rest of a JSON string, with its closing quote.
static void put_string(const char *text) {
  for (; *text != '"'; output[written++] = *text++)
    if (*text == '\\') output[written++] = *text++;
  put("\"");
}

static void put_number(u64 number, unsigned base) {
  if (number >= base) put_number(number / base, base);
  output[written++] = "0123456789abcdef"[number % base];
}

static int finish(const char *text) {
  if (written && output[written - 1] == ',') written--;
  put(text);
  output_write(output, written);
  return 0;
}

// A row of a shard's table says where a document's fields start.
typedef struct { unsigned id, title, extra, text, offset, size; } Row;
#define PARTS (*(unsigned *)(blob + 8))
#define ROWS ((Row *)(blob + 12))

// An entry of the index is a document's first line and its weight.
typedef struct { unsigned length; float weight; } Entry;

EXPORT(index) {
  read_blob(0);
  int made = blob_create();
  for (unsigned i = 0; i < PARTS; i++) {
    Entry entry = {0};
    while (entry.length < ROWS[i].size && blob[ROWS[i].text + entry.length] != '\n') entry.length++;
    entry.weight = 1 / __builtin_sqrtf(entry.length);
    blob_write(made, i * sizeof entry, &entry, sizeof entry);
  }
  return finish("{\"index\":1}");
}

// search finds the first line of every document.
EXPORT(search) {
  const char *shards = after(read_input(), "\"shards\":");
  put("{\"hits\":[");
  for (int shard = 0; (shards = after(shards, "\"text\":")); shard += 2) {
    read_blob(shard);
    for (unsigned i = 0; i < PARTS; i++) {
      Entry entry;
      blob_read(shard + 1, i * sizeof entry, &entry, sizeof entry);
      put("{\"doc_id\":\"");
      for (unsigned at = ROWS[i].id; at < ROWS[i].title; at++) output[written++] = blob[at];
      put("\",\"span\":[0,"), put_number(entry.length, 10);
      put("],\"score\":"), put_number(entry.weight * 1e7f, 10), put("e-7},");
    }
  }
  return finish("]}");
}

// reason first asks for a measurement. It then quotes all evidence, and adds a
// misquotation and an assumption.
EXPORT(reason) {
  const char *at = read_input(), *id = 0;
  if (after(at, "\"round\":0") && after(at, "clerk.measure"))
    return finish("{\"requests\":[{\"tool\":\"clerk.measure\",\"input\":{}}]}");
#define CLAIM(kind) "{\"kind\":\"" kind "\",\"confidence\":0.1,\"confidence_method\":\"fixed\",\"statement\":\""
  put("{\"claims\":[");
  while ((at = after(at, "{\"id\":\"evidence_"))) {
    id = at;
    put(CLAIM("observed")), put_string(after(at, "\"text\":\""));
    put(",\"supports\":[{\"ref\":\"evidence_"), put_string(id), put("}]},");
  }
  if (id) put(CLAIM("observed") "Nothing is kept.\",\"supports\":[{\"ref\":\"evidence_"), put_string(id), put("}]},");
  put(CLAIM("assumed") "The handbook is current.\"}");
  return finish("]}");
}

// check rejects a claim that starts with "Rumour".
EXPORT(check) {
  const char *at = read_input();
  put("{\"verdicts\":[");
  while ((at = after(at, "{\"id\":\"claim_"))) {
    const char *statement = after(at, "\"statement\":\"");
    put("{\"claim\":\"claim_"), put_string(at);
    put(after(statement, "Rumour") == statement + 6 ? ",\"ruling\":\"reject\",\"code\":\"hearsay\"}," : ",\"ruling\":\"pass\"},");
  }
  return finish("]}");
}

// fetch sends its input as an HTTP request, and gives the reply's body.
EXPORT(fetch) {
  u64 body = extism_http_request(extism_input_offset(), 0);
  extism_output_set(body, extism_length(body));
  return 0;
}

// shout logs its input.
EXPORT(shout) {
  extism_log_warn(extism_input_offset());
  return finish("done");
}

typedef float Floats __attribute__((vector_size(16)));

// measure gives the bits of all that differs between machines when left alone:
// NaNs, rounding, the clock and random numbers.
EXPORT(measure) {
  volatile double zero = 0, third = 3, tiny = 5e-324, payload = __builtin_bit_cast(double, 0xfff4000000001234ull);
  volatile Floats lanes = {0, -1, 1e38f, __builtin_bit_cast(float, 0xffa01234u)};
  union { Floats floats; u64 bits[2]; } vector = {lanes / lanes * lanes};
  double values[] = {zero / zero, __builtin_sqrt(zero - 1), payload + 1, (float)payload, 1 / third * third - 1 / third, tiny * third};
  u64 drawn[2];
  random_get(drawn, 8), clock_time_get(0, 1, drawn + 1);
  for (int i = 0; i < 6; i++) put_number(__builtin_bit_cast(u64, values[i]), 16), put(" ");
  for (int i = 0; i < 2; i++) put_number(vector.bits[i], 16), put(" ");
  put_number(drawn[0], 16), put(" "), put_number(drawn[1], 16);
  return finish("");
}

// extract reads a .note file, in which underscores stand for spaces.
EXPORT(extract) {
  int size = read_blob(0);
  for (int i = 0; i < size; i++)
    if (blob[i] == '_') blob[i] = ' ';
  blob_write(blob_create(), 0, blob, size);
  return finish("{\"text\":1,\"pages\":1}");
}

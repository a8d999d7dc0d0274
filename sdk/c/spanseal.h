// The kit for writing a spanseal plugin in C. It needs no C library.
//
//     SP_EXPORT(greet) {
//         sp_json *input = sp_input_json();
//         if (!input) return 1;
//         sp_json *output = sp_object();
//         sp_set(output, "greeting", sp_string(sp_concat(SP("Hello, "), sp_text(sp_get(input, "name")))));
//         return sp_output_json(output);
//     }
//
// With SP_PORTABLE defined the kit uses only Extism's imports, which leaves out blobs.
#ifndef SPANSEAL_H
#define SPANSEAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// SP_EXPORT(name) { ... } defines a function of the plugin, which returns zero for success.
#define SP_EXPORT(name)                                                   \
    static int sp_handle_##name(void);                                    \
    __attribute__((export_name(#name))) int sp_export_##name(void) {      \
        return sp_serve(sp_handle_##name);                                \
    }                                                                     \
    static int sp_handle_##name(void)
int sp_serve(int (*handler)(void));

// Memory and strings

// sp_alloc returns zeroed memory that lasts until the call ends. There is no need to free it.
void *sp_alloc(size_t size);

void *memcpy(void *dst, const void *src, size_t size);
void *memmove(void *dst, const void *src, size_t size);
void *memset(void *dst, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
size_t strlen(const char *text);

// sp_str is a run of bytes, not ended by a zero. Its ptr is NULL where a value is absent.
typedef struct {
    const char *ptr;
    size_t len;
} sp_str;

// SP makes an sp_str of a string literal, and sp_cstr of any C string.
#define SP(literal) ((sp_str){"" literal, sizeof(literal) - 1})
sp_str sp_cstr(const char *text);
bool sp_equal(sp_str a, sp_str b);
sp_str sp_concat(sp_str a, sp_str b);
// sp_find returns where part first stands in text, or -1.
ptrdiff_t sp_find(sp_str text, sp_str part);
// sp_cut returns what comes before the first separator, and leaves in rest what follows it.
sp_str sp_cut(sp_str *rest, sp_str separator);
// sp_trim takes white space off both ends, and sp_lower makes a copy in lower case. Both know only ASCII.
sp_str sp_trim(sp_str text);
sp_str sp_lower(sp_str text);

// JSON

typedef struct sp_json sp_json;
typedef enum { SP_NULL, SP_BOOL, SP_NUMBER, SP_STRING, SP_ARRAY, SP_OBJECT } sp_type;

// sp_parse reads one value, which points into text. It returns NULL at any mistake, such as
// invalid UTF-8, half a surrogate pair, a duplicate key or nesting beyond 128 levels.
sp_json *sp_parse(sp_str text);
// sp_encode writes compact JSON. It returns an absent string for invalid UTF-8 or too deep a nesting.
sp_str sp_encode(const sp_json *value);

// These take NULL as null, and give NULL, zero or an absent string for a value of another type.
sp_type sp_type_of(const sp_json *value);
sp_json *sp_get(const sp_json *object, const char *key);
// sp_len counts the items of an array or the members of an object. sp_at and sp_key_at give one.
size_t sp_len(const sp_json *value);
sp_json *sp_at(const sp_json *value, size_t i);
sp_str sp_key_at(const sp_json *object, size_t i);
// sp_text gives a string's text, or a number as it is written.
sp_str sp_text(const sp_json *value);
bool sp_is_true(const sp_json *value);
// sp_to_int drops a fraction, and stops at the limits of its type.
int64_t sp_to_int(const sp_json *value);
// sp_to_double gives the nearest double to a number of up to 15 digits and 22 places, and else one close by.
double sp_to_double(const sp_json *value);

sp_json *sp_bool(bool value);
sp_json *sp_int(int64_t value);
// sp_decimal rounds to at most nine places. It gives null for NaN, and for more than 18 digits in all.
sp_json *sp_decimal(double value, int places);
sp_json *sp_string(sp_str text);
sp_json *sp_array(void);
sp_json *sp_object(void);
// sp_push adds an item, and sp_set adds or replaces a member. Both return the value, to be filled in.
// Given anything but an array and an object, NULL included, they abort the call.
sp_json *sp_push(sp_json *array, sp_json *value);
sp_json *sp_set(sp_json *object, const char *key, sp_json *value);

// The call

sp_str sp_input(void);
// sp_input_json returns NULL, having set the error, if the input is not JSON.
sp_json *sp_input_json(void);
// These return the call's status, so a function ends with one: return sp_error(SP("no such currency"));
int sp_output(sp_str output);
int sp_output_json(const sp_json *output);
int sp_error(sp_str message);
// sp_abort logs the reason and traps. It is for a mistake in the plugin, where sp_error is for one in its input.
_Noreturn void sp_abort(sp_str reason);

// The host

// sp_config returns a value from the plugin's config. As in Extism, an empty one counts as absent.
sp_str sp_config(const char *key);
// A var lasts until the call ends, and on stock Extism as long as the instance. An empty value removes it.
sp_str sp_var(const char *key);
void sp_set_var(const char *key, sp_str value);

typedef enum { SP_DEBUG, SP_INFO, SP_WARN, SP_ERROR } sp_level;
// sp_log logs a line into the run's record.
void sp_log(sp_level level, sp_str text);

// SP_SECRET is what to write in a header, query or body where a secret belongs. The host fills it in.
#define SP_SECRET(name) "{{secret:" name "}}"

typedef struct {
    int status;
    sp_json *headers; // an object, with names in lower case
    sp_str body;
} sp_response;

// sp_http sends a recorded request, whose headers are an object of strings or NULL. Any status comes
// back. If the request is not granted or gets no reply, the host ends the call and this does not return.
sp_response sp_http(const char *method, sp_str url, sp_json *headers, sp_str body);

#ifndef SP_PORTABLE

// Blobs are bytes that the host holds, by the number that a message gives them. An unknown number or a
// range out of bounds traps. Only a created blob can be written, at or before its end.
#define SP_BULK(name) __attribute__((import_module("spanseal:host/v1"), import_name(#name)))
SP_BULK(blob_size) int64_t sp_blob_size(int blob);
SP_BULK(blob_read) void sp_blob_read(int blob, int64_t offset, void *dst, size_t size);
SP_BULK(blob_create) int sp_blob_create(void);
SP_BULK(blob_write) void sp_blob_write(int blob, int64_t offset, const void *src, size_t size);

// sp_part is a document of the corpus, or as much of a large one as its shard holds.
typedef struct {
    sp_str id, title, text;
    size_t offset; // where text starts in the document; add it to the span of a hit
} sp_part;

// sp_shard_len counts the parts in a shard's blob, and sp_shard_part copies one into memory, or
// aborts the call if there is no such part.
size_t sp_shard_len(int blob);
sp_part sp_shard_part(int blob, size_t i);

#endif
#endif

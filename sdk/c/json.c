// JSON values, a strict reader and a writer.
#include "spanseal.h"

// MAX_DEPTH is how deeply the host lets a message nest.
enum { MAX_DEPTH = 128 };

typedef struct {
    sp_str key;
    sp_json *value;
} entry;

struct sp_json {
    sp_type type;
    sp_str text; // of a string; any other scalar as it is written
    entry *entries;
    size_t len, room;
};

static sp_json *make(sp_type type, sp_str text) {
    sp_json *value = sp_alloc(sizeof *value);
    value->type = type, value->text = text;
    return value;
}

static sp_json *append(sp_json *list, sp_str key, sp_json *value) {
    if (list->len == list->room) {
        list->room = list->room ? 2 * list->room : 4;
        list->entries = memcpy(sp_alloc(list->room * sizeof(entry)), list->entries, list->len * sizeof(entry));
    }
    list->entries[list->len++] = (entry){key, value};
    return value;
}

static entry *find(const sp_json *object, sp_str key) {
    for (size_t i = 0; sp_type_of(object) == SP_OBJECT && i < object->len; i++)
        if (sp_equal(object->entries[i].key, key)) return &object->entries[i];
    return NULL;
}

sp_type sp_type_of(const sp_json *value) { return value ? value->type : SP_NULL; }
size_t sp_len(const sp_json *value) { return value ? value->len : 0; }
sp_json *sp_at(const sp_json *value, size_t i) { return i < sp_len(value) ? value->entries[i].value : NULL; }
sp_str sp_key_at(const sp_json *object, size_t i) { return i < sp_len(object) ? object->entries[i].key : (sp_str){0}; }
bool sp_is_true(const sp_json *value) { return sp_type_of(value) == SP_BOOL && value->text.ptr[0] == 't'; }

sp_json *sp_get(const sp_json *object, const char *key) {
    entry *member = find(object, sp_cstr(key));
    return member ? member->value : NULL;
}

sp_str sp_text(const sp_json *value) {
    return sp_type_of(value) == SP_STRING || sp_type_of(value) == SP_NUMBER ? value->text : (sp_str){0};
}

sp_json *sp_bool(bool value) { return make(SP_BOOL, value ? SP("true") : SP("false")); }
sp_json *sp_string(sp_str text) { return make(SP_STRING, text); }
sp_json *sp_array(void) { return make(SP_ARRAY, (sp_str){0}); }
sp_json *sp_object(void) { return make(SP_OBJECT, (sp_str){0}); }

// Address zero can be written in WebAssembly, so NULL would not trap by itself.
sp_json *sp_push(sp_json *array, sp_json *value) {
    if (sp_type_of(array) != SP_ARRAY) sp_abort(SP("sp_push needs an array, such as sp_array() makes"));
    return append(array, (sp_str){0}, value);
}

sp_json *sp_set(sp_json *object, const char *key, sp_json *value) {
    if (sp_type_of(object) != SP_OBJECT) sp_abort(SP("sp_set needs an object, such as sp_object() makes"));
    entry *member = find(object, sp_cstr(key));
    // The key is copied, since it may stand in a buffer that the caller uses again.
    return member ? member->value = value : append(object, sp_concat(sp_cstr(key), SP("")), value);
}

// Numbers

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

// fixed_point writes units with so many of their digits after the point.
static sp_json *fixed_point(int64_t units, int places) {
    enum { LONGEST = 24 };
    char *end = (char *)sp_alloc(LONGEST) + LONGEST, *at = end;
    uint64_t left = units < 0 ? -(uint64_t)units : (uint64_t)units;
    for (int digits = 0; left > 0 || digits <= places; digits++, left /= 10) {
        if (digits == places && places > 0) *--at = '.';
        *--at = '0' + left % 10;
    }
    if (units < 0) *--at = '-';
    return make(SP_NUMBER, (sp_str){at, end - at});
}

static double power_of_ten(int exponent) {
    double power = 1;
    while (exponent-- > 0) power *= 10;
    return power;
}

sp_json *sp_int(int64_t value) { return fixed_point(value, 0); }

sp_json *sp_decimal(double value, int places) {
    places = places < 0 ? 0 : places > 9 ? 9 : places;
    double units = __builtin_nearbyint(value * power_of_ten(places));
    return __builtin_fabs(units) < 1e18 ? fixed_point(units, places) : NULL;
}

// decimal is a number's first 19 digits, times ten to the exponent.
typedef struct {
    bool negative;
    uint64_t digits;
    int exponent;
} decimal;

static decimal decompose(const sp_json *value) {
    decimal d = {0};
    if (sp_type_of(value) != SP_NUMBER) return d;
    const char *at = value->text.ptr, *end = at + value->text.len;
    at += d.negative = *at == '-';
    int64_t exponent = 0, written = 0;
    for (bool fraction = false; at < end && (is_digit(*at) || *at == '.'); at++) {
        if (*at == '.') fraction = true;
        else if (d.digits < 1000000000000000000) d.digits = d.digits * 10 + (*at - '0'), exponent -= fraction;
        else exponent += !fraction;
    }
    bool downwards = false;
    for (; at < end; at++) {
        downwards |= *at == '-';
        if (is_digit(*at) && written < INT32_MAX) written = written * 10 + (*at - '0');
    }
    exponent += downwards ? -written : written;
    // Beyond these bounds every number is zero or too large.
    d.exponent = d.digits == 0 ? 0 : exponent < -400 ? -400 : exponent > 400 ? 400 : exponent;
    return d;
}

int64_t sp_to_int(const sp_json *value) {
    decimal d = decompose(value);
    for (; d.exponent < 0; d.exponent++) d.digits /= 10;
    for (; d.exponent > 0 && d.digits <= INT64_MAX / 10; d.exponent--) d.digits *= 10;
    if (d.exponent > 0 || d.digits > INT64_MAX) return d.negative ? INT64_MIN : INT64_MAX;
    return d.negative ? -(int64_t)d.digits : (int64_t)d.digits;
}

double sp_to_double(const sp_json *value) {
    decimal d = decompose(value);
    double size = d.digits;
    if (d.exponent < -300) size /= 1e300, d.exponent += 300;
    size = d.exponent < 0 ? size / power_of_ten(-d.exponent) : size * power_of_ten(d.exponent);
    return d.negative ? -size : size;
}

// Reading

// The letters that may follow a backslash, and what each stands for.
static const char escape_letters[] = "\"\\/bfnrt", escape_meanings[] = "\"\\/\b\f\n\r\t";

static bool is_utf8(sp_str text) {
    for (const unsigned char *at = (const unsigned char *)text.ptr, *end = at + text.len; at < end;) {
        uint32_t code = *at++;
        if (code < 0x80) continue;
        int more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
        uint32_t least = more == 3 ? 0x10000 : more == 2 ? 0x800 : 0x80;
        if (code < 0xc0 || code > 0xf4 || end - at < more) return false;
        for (code &= 0x3f >> more; more > 0; more--) {
            if ((*at & 0xc0) != 0x80) return false;
            code = code << 6 | (*at++ & 0x3f);
        }
        if (code < least || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return false;
    }
    return true;
}

typedef struct {
    const char *at, *end;
} reader;

static bool eat(reader *r, char c) { return r->at < r->end && *r->at == c && ++r->at; }

static void skip_space(reader *r) {
    while (eat(r, ' ') || eat(r, '\n') || eat(r, '\t') || eat(r, '\r')) {}
}

static bool read_word(reader *r, const char *word) {
    while (*word && eat(r, *word)) word++;
    return !*word;
}

static bool read_digits(reader *r) {
    const char *start = r->at;
    while (r->at < r->end && is_digit(*r->at)) r->at++;
    return r->at > start;
}

static bool read_number(reader *r) {
    eat(r, '-');
    if (!(eat(r, '0') || read_digits(r)) || (eat(r, '.') && !read_digits(r))) return false;
    if (!eat(r, 'e') && !eat(r, 'E')) return true;
    if (!eat(r, '+')) eat(r, '-');
    return read_digits(r);
}

// read_hex and read_code_point return -1 at a mistake.
static int32_t read_hex(reader *r) {
    int32_t unit = 0;
    if (r->end - r->at < 4) return -1;
    for (int i = 0; i < 4; i++) {
        char c = *r->at++, letter = c | 0x20;
        if (!is_digit(c) && (letter < 'a' || letter > 'f')) return -1;
        unit = unit << 4 | (is_digit(c) ? c - '0' : letter - 'a' + 10);
    }
    return unit;
}

static int32_t read_code_point(reader *r) {
    if (!eat(r, 'u')) {
        ptrdiff_t i = sp_find(sp_cstr(escape_letters), (sp_str){r->at++, 1});
        return i < 0 ? -1 : escape_meanings[i];
    }
    int32_t high = read_hex(r);
    if (high < 0xd800 || high > 0xdfff) return high;
    int32_t low = high < 0xdc00 && read_word(r, "\\u") ? read_hex(r) : -1;
    return low >= 0xdc00 && low <= 0xdfff ? 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00) : -1;
}

// unescape is given the inside of a string, in which no backslash is last.
static sp_str unescape(reader r) {
    char *text = sp_alloc(r.end - r.at), *out = text;
    while (r.at < r.end) {
        if (!eat(&r, '\\')) {
            *out++ = *r.at++;
            continue;
        }
        int32_t code = read_code_point(&r);
        if (code < 0) return (sp_str){0};
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *out++ = (more ? 0xff80 >> more : 0) | code >> 6 * more;
        while (more-- > 0) *out++ = 0x80 | (code >> 6 * more & 0x3f);
    }
    return (sp_str){text, out - text};
}

static sp_str read_string(reader *r) {
    if (!eat(r, '"')) return (sp_str){0};
    const char *start = r->at;
    bool escaped = false;
    for (; r->at < r->end && *r->at != '"' && (unsigned char)*r->at >= ' '; r->at++)
        if (*r->at == '\\' && r->at + 1 < r->end) escaped = true, r->at++;
    reader inside = {start, r->at};
    if (!eat(r, '"')) return (sp_str){0};
    return escaped ? unescape(inside) : (sp_str){start, inside.end - start};
}

// has_duplicate hashes the keys, so that a large object costs no more than its size.
static bool has_duplicate(const sp_json *object) {
    size_t slots = 2 * object->len;
    const sp_str **seen = sp_alloc(slots * sizeof *seen);
    for (size_t i = 0; i < object->len; i++) {
        const sp_str *key = &object->entries[i].key;
        uint32_t hash = 2166136261;
        for (size_t j = 0; j < key->len; j++) hash = (hash ^ key->ptr[j]) * 16777619;
        for (hash %= slots; seen[hash]; hash = (hash + 1) % slots)
            if (sp_equal(*seen[hash], *key)) return true;
        seen[hash] = key;
    }
    return false;
}

static sp_json *read_value(reader *r, int depth);

static sp_json *read_list(reader *r, sp_type type, int depth) {
    sp_json *list = make(type, (sp_str){0});
    char close = type == SP_OBJECT ? '}' : ']';
    if (depth > MAX_DEPTH) return NULL;
    r->at++;
    skip_space(r);
    if (eat(r, close)) return list;
    do {
        sp_str key = {0};
        if (type == SP_OBJECT) {
            skip_space(r);
            key = read_string(r);
            skip_space(r);
            if (!key.ptr || !eat(r, ':')) return NULL;
        }
        if (!append(list, key, read_value(r, depth))) return NULL;
        skip_space(r);
    } while (eat(r, ','));
    return eat(r, close) && !(type == SP_OBJECT && has_duplicate(list)) ? list : NULL;
}

static sp_json *read_value(reader *r, int depth) {
    skip_space(r);
    const char *start = r->at;
    switch (start < r->end ? *start : 0) {
    case '[': return read_list(r, SP_ARRAY, depth + 1);
    case '{': return read_list(r, SP_OBJECT, depth + 1);
    case 'n': return read_word(r, "null") ? make(SP_NULL, SP("null")) : NULL;
    case 't': return read_word(r, "true") ? sp_bool(true) : NULL;
    case 'f': return read_word(r, "false") ? sp_bool(false) : NULL;
    case '"': {
        sp_str text = read_string(r);
        return text.ptr ? sp_string(text) : NULL;
    }
    default: return read_number(r) ? make(SP_NUMBER, (sp_str){start, r->at - start}) : NULL;
    }
}

sp_json *sp_parse(sp_str text) {
    if (!text.ptr || !is_utf8(text)) return NULL;
    reader r = {text.ptr, text.ptr + text.len};
    sp_json *value = read_value(&r, 0);
    skip_space(&r);
    return r.at == r.end ? value : NULL;
}

// Writing

typedef struct {
    char *data;
    size_t len, room;
} writer;

static void put(writer *w, sp_str text) {
    if (w->room - w->len < text.len) {
        uint64_t room = 2 * (uint64_t)w->room + text.len + 256;
        w->room = room < SIZE_MAX ? room : SIZE_MAX; // which sp_alloc refuses
        w->data = memcpy(sp_alloc(w->room), w->data, w->len);
    }
    memcpy(w->data + w->len, text.ptr, text.len);
    w->len += text.len;
}

static void write_string(writer *w, sp_str text) {
    put(w, SP("\""));
    size_t start = 0;
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = text.ptr[i];
        if (c >= ' ' && c != '"' && c != '\\') continue;
        put(w, (sp_str){text.ptr + start, i - start});
        ptrdiff_t letter = sp_find(sp_cstr(escape_meanings), (sp_str){text.ptr + i, 1});
        if (letter >= 0) put(w, (sp_str){(char[]){'\\', escape_letters[letter]}, 2});
        else put(w, (sp_str){(char[]){'\\', 'u', '0', '0', '0' + (c >> 4), "0123456789abcdef"[c & 15]}, 6});
        start = i + 1;
    }
    put(w, (sp_str){text.ptr + start, text.len - start});
    put(w, SP("\""));
}

static bool write_value(writer *w, const sp_json *value, int depth) {
    sp_type type = sp_type_of(value);
    if (type != SP_ARRAY && type != SP_OBJECT) {
        if (type == SP_STRING) write_string(w, value->text);
        else put(w, value ? value->text : SP("null"));
        return true;
    }
    if (depth == MAX_DEPTH) return false;
    put(w, type == SP_OBJECT ? SP("{") : SP("["));
    for (size_t i = 0; i < value->len; i++) {
        if (i > 0) put(w, SP(","));
        if (type == SP_OBJECT) write_string(w, value->entries[i].key), put(w, SP(":"));
        if (!write_value(w, value->entries[i].value, depth + 1)) return false;
    }
    put(w, type == SP_OBJECT ? SP("}") : SP("]"));
    return true;
}

sp_str sp_encode(const sp_json *value) {
    writer w = {0};
    bool written = write_value(&w, value, 0);
    sp_str text = {w.data, w.len};
    return written && is_utf8(text) ? text : (sp_str){0};
}

// A tool that says whether the check digits of an IBAN agree with the rest of it.
#include "spanseal.h"

// mod97 carries a remainder on over text, in which the letters count from A as 10.
static unsigned mod97(unsigned remainder, const char *text, size_t len) {
    for (size_t i = 0; i < len; i++) {
        char c = text[i];
        if (c >= '0' && c <= '9') remainder = (remainder * 10 + (c - '0')) % 97;
        if (c >= 'A' && c <= 'Z') remainder = (remainder * 100 + (c - 'A' + 10)) % 97;
    }
    return remainder;
}

SP_EXPORT(validate) {
    sp_json *input = sp_input_json();
    if (!input) return 1;
    // The schema has seen to the shape: a country, two check digits, then the account.
    sp_str iban = sp_text(sp_get(input, "iban"));
    unsigned remainder = mod97(mod97(0, iban.ptr + 4, iban.len - 4), iban.ptr, 4);

    sp_json *output = sp_object();
    sp_set(output, "valid", sp_bool(remainder == 1));
    return sp_output_json(output);
}

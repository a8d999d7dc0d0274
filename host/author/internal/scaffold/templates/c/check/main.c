// A spanseal check that rejects claims which hold a forbidden phrase.
#include "spanseal.h"

// forbidden returns the first of the phrases that a statement holds, or an absent string.
static sp_str forbidden(sp_str statement, sp_str phrases) {
    while (phrases.len > 0) {
        sp_str phrase = sp_trim(sp_cut(&phrases, SP(",")));
        if (phrase.len > 0 && sp_find(statement, phrase) >= 0) return phrase;
    }
    return (sp_str){0};
}

SP_EXPORT(check) {
    sp_json *input = sp_input_json();
    if (!input) return 1;
    sp_str phrases = sp_config("phrases");
    phrases = phrases.ptr ? sp_lower(phrases) : SP("confidential");

    sp_json *claims = sp_get(input, "claims");
    sp_json *output = sp_object(), *verdicts = sp_set(output, "verdicts", sp_array());
    for (size_t i = 0; i < sp_len(claims); i++) {
        sp_json *claim = sp_at(claims, i), *verdict = sp_push(verdicts, sp_object());
        sp_str phrase = forbidden(sp_lower(sp_text(sp_get(claim, "statement"))), phrases);
        sp_set(verdict, "claim", sp_get(claim, "id"));
        sp_set(verdict, "ruling", sp_string(phrase.ptr ? SP("reject") : SP("pass")));
        if (phrase.ptr) {
            sp_set(verdict, "code", sp_string(SP("forbidden_phrase")));
            sp_set(verdict, "message", sp_string(sp_concat(SP("it says: "), phrase)));
        }
    }
    return sp_output_json(output);
}

// A spanseal reasoner that answers with the sentence most like the question.
#include "spanseal.h"

// keywords returns an array of the words of a text that are long enough to tell, in lower case.
static sp_json *keywords(sp_str text) {
    sp_json *words = sp_array();
    text = sp_lower(text);
    for (size_t start = 0, i = 0; i <= text.len; i++) {
        unsigned char c = i < text.len ? text.ptr[i] : ' ';
        if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c >= 0x80) continue;
        if (i - start >= 4) sp_push(words, sp_string((sp_str){text.ptr + start, i - start}));
        start = i + 1;
    }
    return words;
}

// matches counts the words that a text holds.
static size_t matches(sp_str text, const sp_json *words) {
    size_t found = 0;
    text = sp_lower(text);
    for (size_t i = 0; i < sp_len(words); i++) found += sp_find(text, sp_text(sp_at(words, i))) >= 0;
    return found;
}

// next_sentence takes off the first sentence, which a stop or a blank line ends.
static sp_str next_sentence(sp_str *rest) {
    size_t end = 1;
    for (; end < rest->len; end++) {
        unsigned char last = rest->ptr[end - 1], next = rest->ptr[end];
        if (((last == '.' || last == '!' || last == '?') && next <= ' ') || (last == '\n' && next == '\n')) break;
    }
    sp_str sentence = {rest->ptr, end};
    *rest = (sp_str){rest->ptr + end, rest->len - end};
    return sp_trim(sentence);
}

static sp_json *new_claim(sp_json *evidence, sp_str sentence, double confidence) {
    sp_json *claim = sp_object();
    sp_set(claim, "kind", sp_string(SP("observed")));
    sp_set(claim, "statement", sp_string(sentence));
    sp_set(claim, "confidence", sp_decimal(confidence, 3));
    sp_set(claim, "confidence_method", sp_string(SP("share of the question's words")));
    sp_json *support = sp_push(sp_set(claim, "supports", sp_array()), sp_object());
    sp_set(support, "ref", sp_get(evidence, "id"));
    sp_set(support, "quote", sp_string(sentence));
    return claim;
}

SP_EXPORT(reason) {
    sp_json *input = sp_input_json();
    if (!input) return 1;
    sp_json *words = keywords(sp_text(sp_get(input, "question"))), *all = sp_get(input, "evidence");

    // A sentence must hold more than half of the words. To make no claim is to abstain.
    size_t best = sp_len(words) / 2;
    sp_json *output = sp_object();
    for (size_t i = 0; i < sp_len(all); i++) {
        sp_json *evidence = sp_at(all, i);
        for (sp_str rest = sp_text(sp_get(evidence, "text")); rest.len > 0;) {
            sp_str sentence = next_sentence(&rest);
            size_t found = matches(sentence, words);
            if (found <= best) continue;
            best = found;
            sp_json *claims = sp_set(output, "claims", sp_array());
            sp_push(claims, new_claim(evidence, sentence, (double)found / sp_len(words)));
        }
    }
    return sp_output_json(output);
}

// A spanseal retriever that ranks paragraphs by the words of the query.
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

// A hit is only a span of the document. The host cuts the text.
static sp_json *new_hit(sp_part part, sp_str paragraph, size_t score) {
    size_t start = part.offset + (paragraph.ptr - part.text.ptr);
    sp_json *hit = sp_object();
    sp_set(hit, "doc_id", sp_string(part.id));
    sp_json *span = sp_set(hit, "span", sp_array());
    sp_push(span, sp_int(start));
    sp_push(span, sp_int(start + paragraph.len));
    sp_set(hit, "score", sp_int(score));
    return hit;
}

SP_EXPORT(search) {
    sp_json *input = sp_input_json();
    if (!input) return 1;
    sp_json *words = keywords(sp_text(sp_get(input, "query"))), *shards = sp_get(input, "shards");
    size_t top_k = sp_to_int(sp_get(input, "top_k"));

    // An array of hits for each score spares sorting them.
    sp_json *by_score = sp_array();
    for (size_t score = 0; score <= sp_len(words); score++) sp_push(by_score, sp_array());
    for (size_t s = 0; s < sp_len(shards); s++) {
        int shard = sp_to_int(sp_get(sp_at(shards, s), "text"));
        for (size_t i = 0, parts = sp_shard_len(shard); i < parts; i++) {
            sp_part part = sp_shard_part(shard, i);
            for (sp_str rest = part.text; rest.len > 0;) {
                sp_str paragraph = sp_cut(&rest, SP("\n\n"));
                size_t score = matches(paragraph, words);
                if (score > 0) sp_push(sp_at(by_score, score), new_hit(part, paragraph, score));
            }
        }
    }

    sp_json *output = sp_object(), *hits = sp_set(output, "hits", sp_array());
    for (size_t score = sp_len(words); score > 0; score--) {
        sp_json *equals = sp_at(by_score, score);
        for (size_t i = 0; i < sp_len(equals) && sp_len(hits) < top_k; i++) sp_push(hits, sp_at(equals, i));
    }
    return sp_output_json(output);
}

// A spanseal tool that measures a text.
#include "spanseal.h"

// The host has held the input and the config to the schemas in plugin.json.
SP_EXPORT(count) {
    sp_json *input = sp_input_json();
    if (!input) return 1;
    sp_str setting = sp_config("words_per_minute"), text = sp_text(sp_get(input, "text"));
    int64_t pace = setting.ptr ? sp_to_int(sp_parse(setting)) : 240, words = 0;

    bool in_word = false;
    for (size_t i = 0; i < text.len; i++) {
        bool letter = (unsigned char)text.ptr[i] > ' ';
        words += letter && !in_word;
        in_word = letter;
    }
    if (words == 0) return sp_error(SP("the text has no words"));

    sp_json *output = sp_object();
    sp_set(output, "words", sp_int(words));
    sp_set(output, "seconds", sp_int((words * 60 + pace - 1) / pace));
    return sp_output_json(output);
}

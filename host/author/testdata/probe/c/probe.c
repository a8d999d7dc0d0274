// Calls all that the kit offers. The probe in Rust does the same.
#include "spanseal.h"

SP_EXPORT(rewrite) {
    sp_json *input = sp_input_json();
    return input ? sp_output_json(input) : 1;
}

SP_EXPORT(numbers) {
    sp_json *input = sp_input_json(), *output = sp_array();
    sp_push(output, sp_int(sp_to_int(sp_at(input, 0))));
    sp_push(output, sp_decimal(sp_to_double(sp_at(input, 1)), 4));
    sp_push(output, sp_bool(sp_is_true(sp_at(input, 2))));
    return sp_output_json(output);
}

SP_EXPORT(relay) {
    sp_set_var("kept", sp_input());
    sp_log(SP_WARN, SP("asking"));
    sp_json *headers = sp_object(), *output = sp_object();
    sp_set(headers, "X-Key", sp_string(SP(SP_SECRET("probe"))));
    sp_response response = sp_http("POST", sp_config("url"), headers, sp_var("kept"));
    sp_set(output, "body", sp_string(response.body));
    sp_set(output, "header", sp_get(response.headers, "x-reply"));
    sp_set(output, "status", sp_int(response.status));
    sp_set(output, "unset", sp_bool(!sp_config("unset").ptr && !sp_var("unset").ptr));
    return sp_output_json(output);
}

#ifndef SP_PORTABLE
SP_EXPORT(misuse) {
    sp_str which = sp_input();
    if (sp_equal(which, SP("sp_set"))) sp_set(NULL, "a", sp_int(1));
    if (sp_equal(which, SP("sp_push"))) sp_push(sp_object(), sp_int(1));
    if (sp_equal(which, SP("sp_shard_part"))) sp_shard_part(0, sp_shard_len(0));
    return 0;
}

SP_EXPORT(blobs) {
    int made = sp_blob_create();
    for (size_t i = 0; i < sp_shard_len(0); i++) {
        sp_part part = sp_shard_part(0, i);
        sp_str line = sp_concat(sp_concat(part.id, part.title), sp_concat(part.text, sp_text(sp_int(part.offset))));
        sp_blob_write(made, sp_blob_size(made), line.ptr, line.len);
    }
    sp_blob_write(made, 0, "#", 1);
    return 0;
}
#endif

// The file looks like LLVM's YAML remarks: documents that open with "--- !Kind", and one field a
// line. But tileiras leaves quotes in a file's name unescaped, which a YAML library would refuse.
#include "driver/remarks.h"

#include <stdlib.h>

static char *unquote(arena *memory, const char *text, const char *end) {
    text += strspn(text, " ");
    bool is_quoted = end - text >= 2 && *text == '\'' && end[-1] == '\'';
    return arena_copy(memory, text + is_quoted,
                      end > text ? (size_t)(end - text - 2 * is_quoted) : 0);
}

// What follows `key` at the start of the line, or NULL.
static const char *field(const char *line, const char *key) {
    line += strspn(line, " -");
    return strncmp(line, key, strlen(key)) == 0 ? line + strlen(key) : NULL;
}

// The text is as in `{ File: 'a.tile', Line: 8, Column: 5 }`.
static void read_place(arena *memory, const char *text, tileiras_remark *remark) {
    static const char line_key[] = ", Line:", column_key[] = ", Column:";
    const char *file = field(text, "{ File:"), *line = NULL;
    for (const char *next = file; next && (next = strstr(next, line_key)); next++)
        line = next;
    const char *column = line ? strstr(line, column_key) : NULL;
    if (!column)
        return;
    remark->file = unquote(memory, file, line);
    remark->line = (int)strtol(line + strlen(line_key), NULL, 10);
    remark->column = (int)strtol(column + strlen(column_key), NULL, 10);
}

// A reason repeats its place, as in `loc("a.tile":8:5): text`.
static const char *without_place(const char *reason) {
    const char *end = field(reason, "loc(") ? strstr(reason, "): ") : NULL;
    return end ? end + strlen("): ") : reason;
}

static void read_field(arena *memory, const char *line, tileiras_remark *remark) {
    const char *place = field(line, "DebugLoc:");
    if (place)
        read_place(memory, place, remark);
    const struct {
        const char *key, **value;
    } texts[] = {{"Name:", &remark->name},
                 {"Remark:", &remark->text},
                 {"Instruction:", &remark->instruction},
                 {"Reason:", &remark->reason}};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        const char *value = field(line, texts[i].key);
        if (value && !**texts[i].value)
            *texts[i].value = without_place(unquote(memory, value, value + strlen(value)));
    }
}

tileiras_remarks remarks_parse(arena *memory, const char *yaml) {
    tileiras_remarks remarks = {0};
    char *rest = arena_copy(memory, yaml, strlen(yaml));
    for (const char *line; (line = strsep(&rest, "\n"));) {
        const char *kind = field(line, "!");
        if (kind)
            VECTOR_PUSH(memory, &remarks,
                        (tileiras_remark){.file = "",
                                          .name = "",
                                          .has_passed = strcmp(kind, "Passed") == 0,
                                          .text = "",
                                          .instruction = "",
                                          .reason = ""});
        else if (remarks.count)
            read_field(memory, line, &remarks.items[remarks.count - 1]);
    }
    return remarks;
}

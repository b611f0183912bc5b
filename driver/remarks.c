// The file is LLVM's remark stream: documents that open with "--- !Kind", and one field a line.
#include "driver/remarks.h"

#include <stdlib.h>

// A plain scalar ends at one of `ends`. A quoted one doubles its quotes, or escapes them.
static char *read_scalar(arena *memory, const char *text, const char *ends) {
    text += strspn(text, " ");
    char quote = *text;
    if (quote != '\'' && quote != '"')
        return arena_copy(memory, text, strcspn(text, ends));
    char *value = arena_allocate(memory, strlen(text)), *end = value;
    for (text++; *text; *end++ = *text++) {
        if (quote == '"' ? *text == '\\' && text[1] : *text == quote && text[1] == quote)
            text++;
        else if (*text == quote)
            break;
    }
    return value;
}

// What follows `key` at the start of the line, or NULL.
static const char *field(const char *line, const char *key) {
    line += strspn(line, " -");
    return strncmp(line, key, strlen(key)) == 0 ? line + strlen(key) : NULL;
}

static int last_number_after(const char *text, const char *key) {
    int number = 0;
    for (; (text = strstr(text, key)); text++)
        number = (int)strtol(text + strlen(key), NULL, 10);
    return number;
}

// A reason repeats its place, as in `loc("a.tile":8:5): text`.
static const char *without_place(const char *reason) {
    const char *end = field(reason, "loc(") ? strstr(reason, "): ") : NULL;
    return end ? end + strlen("): ") : reason;
}

static void read_field(arena *memory, const char *line, tileiras_remark *remark) {
    const char *place = field(line, "DebugLoc:"), *file = place ? strstr(place, "File:") : NULL;
    if (file) {
        remark->file = read_scalar(memory, file + strlen("File:"), ",");
        remark->line = last_number_after(file, "Line:");
        remark->column = last_number_after(file, "Column:");
    }
    const struct {
        const char *key, **value;
    } texts[] = {{"Name:", &remark->name},
                 {"Remark:", &remark->text},
                 {"Instruction:", &remark->instruction},
                 {"Reason:", &remark->reason}};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        const char *value = field(line, texts[i].key);
        if (value && !**texts[i].value)
            *texts[i].value = without_place(read_scalar(memory, value, ""));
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

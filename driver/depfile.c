// Writes a rule for the target, and an empty one for each included file, so that deleting that file
// does not stop a build.
#include "driver/depfile.h"

// What goes before a character that Make would otherwise act on.
static const char *escape(char character, bool is_target) {
    switch (character) {
    case ' ':
    case '#':
    case ':': return "\\";
    case ';': return "\\\\\\";
    case '%': return is_target ? "\\" : "";
    case '|': return is_target ? "" : "\\";
    default: return "";
    }
}

static void print_name(FILE *out, const char *name, bool is_target) {
    for (const char *next = name; *next; next++) {
        if (*next == '$')
            fputs("$$", out);
        else if (*next == '=')
            fputs("$(strip =)", out);
        else if (*next == '\\' && *escape(next[strspn(next, "\\")], is_target))
            fputs("\\\\", out);
        else
            fprintf(out, "%s%c", escape(*next, is_target), *next);
    }
}

static driver_status check_name(const char *name) {
    if (!strpbrk(name, "\t\n\r") && name[strlen(name) - 1] != '\\')
        return DRIVER_OK;
    return driver_fail(DRIVER_BAD_INPUT,
                       "a dependency file cannot name '%s': Make has no way to write a tab, a line "
                       "break or a final backslash",
                       name);
}

driver_status depfile_format(arena *memory, const char *target, const process_words *inputs,
                             file_bytes *text) {
    DRIVER_TRY(check_name(target));
    VECTOR_EACH (input, *inputs)
        DRIVER_TRY(check_name(*input));
    file_buffer buffer;
    FILE *out = file_buffer_open(&buffer);
    print_name(out, target, true);
    fputc(':', out);
    VECTOR_EACH (input, *inputs) {
        fputc(' ', out);
        print_name(out, *input, false);
    }
    fputc('\n', out);
    for (int i = 1; i < inputs->count; i++) {
        print_name(out, inputs->items[i], true);
        fputs(":\n", out);
    }
    *text = file_buffer_close(memory, &buffer);
    return DRIVER_OK;
}

// Prints rules, and puts one into a tuning file.
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/outputs.h"
#include "driver/tuning.h"

static const char new_file[] = "ctile-tuning 1\n"
                               "# KERNEL TARGET EXTENT=RANGE... : SETTING...\n"
                               "# A launch takes the first rule that it matches.\n"
                               "end\n";

const char *tuning_format_settings(arena *memory, const tuning_settings *settings) {
    file_buffer text;
    FILE *out = file_buffer_open(&text);
    VECTOR_EACH (choice, settings->choices)
        fprintf(out, " %s=%s", choice->site, choice->candidate);
    for (tuning_hint hint = 0; hint < TUNING_REVERSE; hint++)
        if (settings->hints[hint])
            fprintf(out, hint < TUNING_NO_TMA ? " %s(%d)" : " %s", tuning_hint_names[hint],
                    settings->hints[hint]);
    for (int axis = 0; axis < IR_MAX_GRID_RANK; axis++)
        if (settings->hints[TUNING_REVERSE] >> axis & 1)
            fprintf(out, " reverse(%d)", axis);
    file_bytes words = file_buffer_close(memory, &text);
    return (const char *)words.data + (words.size > 0);
}

const char *tuning_format_target(arena *memory, int architecture) {
    return architecture == TUNING_SIMULATOR ? "sim" : arena_format(memory, "sm_%d", architecture);
}

static const char *format_rule(arena *memory, const tuning_rule *rule) {
    file_buffer text;
    FILE *out = file_buffer_open(&text);
    fprintf(out, "%s %s", rule->kernel, tuning_format_target(memory, rule->architecture));
    VECTOR_EACH (range, rule->ranges) {
        fprintf(out, " %s=", range->extent);
        if (range->low || !range->high)
            fprintf(out, "%" PRId64, range->low);
        if (range->high != range->low)
            fprintf(out, range->high == INT64_MAX ? ".." : "..%" PRId64, range->high);
    }
    const char *settings = tuning_format_settings(memory, &rule->settings);
    fprintf(out, " :%s%s", *settings ? " " : "", settings);
    return file_buffer_close(memory, &text).data;
}

// True when every launch that `inner` matches also matches `outer`.
static bool covers(const tuning_rule *outer, const tuning_rule *inner) {
    if (outer->architecture != inner->architecture || strcmp(outer->kernel, inner->kernel) != 0)
        return false;
    VECTOR_EACH (wide, outer->ranges) {
        tuning_range narrow = {.high = INT64_MAX};
        VECTOR_EACH (range, inner->ranges)
            if (strcmp(range->extent, wide->extent) == 0)
                narrow = *range;
        if (narrow.low < wide->low || narrow.high > wide->high)
            return false;
    }
    return true;
}

// The lines that the rule takes the place of: its own old one, or none.
static source_span find_place(const tuning_file *file, const tuning_rule *rule) {
    const source_file *source = file->source;
    VECTOR_EACH (old, file->rules) {
        if (!covers(old, rule))
            continue;
        const uint32_t *line = &source->line_starts.items[source_locate(old->span).line - 1];
        return (source_span){source, *line, line[covers(rule, old)]};
    }
    return (source_span){source, file->end, file->end};
}

static driver_status read_or_start(arena *memory, const char *path, tuning_file *file) {
    diagnostics report = {.memory = memory, .stream = stderr};
    struct stat status;
    if (stat(path, &status) != 0 ? errno == ENOENT : status.st_size == 0)
        return tuning_parse(source_from_memory(memory, path, new_file, strlen(new_file)), &report,
                            file);
    if (tuning_read(path, &report, file) == DRIVER_OK)
        return DRIVER_OK;
    driver_note("'%s' is left as it is; mend it, or choose another file with -o", path);
    return DRIVER_BAD_INPUT;
}

driver_status tuning_check_output(arena *memory, const char *path) {
    tuning_file file;
    DRIVER_TRY(outputs_check(memory, &(output_file){.path = path}, 1, &(process_words){0}));
    return read_or_start(memory, path, &file);
}

static bool can_be_read(arena *memory, const char *path, file_bytes contents) {
    diagnostics report = {.memory = memory, .stream = stderr};
    const source_file *source = source_from_memory(memory, path, contents.data, contents.size);
    return source && tuning_parse(source, &report, &(tuning_file){0}) == DRIVER_OK;
}

static driver_status rewrite(arena *memory, const char *path, const tuning_rule *rule,
                             const char *comment) {
    tuning_file file;
    DRIVER_TRY(read_or_start(memory, path, &file));
    source_span place = find_place(&file, rule);
    file_buffer text;
    FILE *out = file_buffer_open(&text);
    fwrite(file.source->text, 1, place.begin, out);
    const char *line = format_rule(memory, rule);
    fprintf(out, "%s  # %s\n", line, comment);
    fwrite(file.source->text + place.end, 1, file.source->size - place.end, out);
    file_bytes contents = file_buffer_close(memory, &text);
    if (!can_be_read(memory, path, contents))
        return driver_fail(DRIVER_BAD_INPUT,
                           "'%s' is left as it is, since it would pass a limit with the rule '%s'",
                           path, line);
    return outputs_write(memory, &(output_file){path, contents}, 1);
}

// Tuners that share a file take turns. The lock is on its folder, as the file itself is replaced.
driver_status tuning_save(arena *memory, const char *path, const tuning_rule *rule,
                          const char *comment) {
    int folder = open(path_folder(memory, path), O_RDONLY | O_CLOEXEC);
    if (folder < 0)
        return driver_fail(DRIVER_BAD_INPUT, "cannot write '%s': %m", path);
    flock(folder, LOCK_EX);
    arena *scratch = arena_create(memory);
    driver_status status = rewrite(scratch, path, rule, comment);
    arena_destroy(scratch);
    close(folder);
    return status;
}

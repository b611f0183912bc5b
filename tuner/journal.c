// The journal's file has a line for each measurement: its key, its time and its failure, with tabs.
#include "tuner/journal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "driver/cache.h"
#include "driver/outputs.h"

static cache_key with_text(cache_key key, const char *text) {
    return cache_extend_key(key, text, strlen(text) + 1);
}

static cache_key identify(arena *memory, const tuner_command *command, const sema_program *program,
                          int architecture) {
    const pipeline_options *options = &command->pipeline;
    cache_key key =
        with_text((cache_key){0},
                  arena_format(memory, CTILE_RELEASE " %s %d %d %d %a %" PRIu64, command->kernel,
                               architecture, options->optimization, options->lowering,
                               command->tolerance, command->arguments.seed));
    key = with_text(key, options->variant ? options->variant : "");
    VECTOR_EACH (file, program->files)
        key = with_text(key, (*file)->text);
    for (int i = 0; i < options->source.define_count; i++)
        key = with_text(key, options->source.defines[i]);
    VECTOR_EACH (name, command->ignored)
        key = with_text(key, *name);
    VECTOR_EACH (word, command->arguments.words) {
        struct stat data;
        const char *equals = strchr(*word, '=');
        key = with_text(key, *word);
        if (equals && stat(equals + 1, &data) == 0)
            key = cache_extend_key(key, &data.st_mtim, sizeof data.st_mtim);
    }
    return key;
}

// A damaged line is dropped, and its candidate measured again.
static void take_line(journal *self, const char *line) {
    char *failure = arena_format(self->memory, "%s", line), *end = NULL;
    const char *key = strsep(&failure, "\t"), *time = strsep(&failure, "\t");
    double microseconds = failure ? strtod(time, &end) : 0;
    if (!failure || end == time || *end || !(microseconds >= 0))
        return;
    measurement result = {microseconds, *failure ? failure : NULL};
    *map_slot(self->memory, &self->measurements, key, strlen(key)) =
        arena_copy(self->memory, &result, sizeof result);
    PROCESS_ADD(self->memory, &self->lines, line);
}

void journal_open(journal *self, arena *memory, const tuner_command *command,
                  const sema_program *program, int architecture) {
    cache_key key = identify(memory, command, program, architecture);
    *self = (journal){memory, .path = arena_format(memory, "%s.%012" PRIx64 ".progress",
                                                   command->output, key.low >> 16)};
    // What ran out of time gets another try under another limit.
    process slow = {.end = PROCESS_TIMED_OUT, .time_limit = command->pipeline.tileiras.time_limit};
    const char *same_limit = process_describe_end(memory, &slow);
    file_bytes saved;
    char *rest = file_read(memory, self->path, &saved) ? (char *)saved.data : NULL;
    for (const char *line; (line = strsep(&rest, "\n")) && rest;)
        if (!strstr(line, "\ttimed out") || strstr(line, same_limit))
            take_line(self, line);
}

static const char *key_of(const journal *self, int shape, const char *settings) {
    return arena_format(self->memory, "shape %d: %s", shape + 1, settings);
}

const measurement *journal_find(const journal *self, int shape, const char *settings) {
    const char *key = key_of(self, shape, settings);
    return map_get(&self->measurements, key, strlen(key));
}

driver_status journal_add(journal *self, int shape, const char *settings, measurement result) {
    take_line(self, arena_format(self->memory, "%s\t%.3f\t%s", key_of(self, shape, settings),
                                 result.microseconds, result.failure ? result.failure : ""));
    arena *scratch = arena_create(self->memory);
    file_buffer text;
    FILE *out = file_buffer_open(&text);
    VECTOR_EACH (line, self->lines)
        fprintf(out, "%s\n", *line);
    driver_status status =
        outputs_write(scratch, &(output_file){self->path, file_buffer_close(scratch, &text)}, 1);
    arena_destroy(scratch);
    return status;
}

// Starts trials, each as a child process under the time limit, and reads how they went.
#include "driver/interrupts.h"
#include "tuner/check.h"
#include "tuner/session.h"

static process prepare(session *self, trial_role role, const char *settings) {
    arena *memory = self->memory;
    const tuner_command *command = self->command;
    process child = {.time_limit = command->pipeline.tileiras.time_limit, .cleans_up = true};
    PROCESS_ADD(memory, &child.arguments, self->executable, "--trial", trial_role_names[role],
                "--trial-settings", settings, "--trial-folder", self->space.folder);
    if (role == TRIAL_BUILD)
        PROCESS_ADD(memory, &child.arguments, "--trial-architecture",
                    arena_format(memory, "%d", self->architecture));
    VECTOR_EACH (word, command->options)
        PROCESS_ADD(memory, &child.arguments, *word);
    PROCESS_ADD(memory, &child.arguments, command->source, self->export->name);
    VECTOR_EACH (word, self->shapes.items[self->shape].words)
        PROCESS_ADD(memory, &child.arguments, *word);
    return child;
}

static driver_status read_report(session *self, const trial_report **report) {
    const char *path = arena_format(self->memory, "%s/" TRIAL_REPORT_NAME, self->space.folder);
    size_t size = sizeof **report + self->export->signature->extents.count * sizeof(int64_t);
    file_bytes bytes;
    if (!file_read(self->memory, path, &bytes) || bytes.size != size) {
        driver_fail(DRIVER_BAD_INPUT, "a trial left no report that fits; did '%s' change?",
                    self->command->source);
        return DRIVER_BAD_INPUT;
    }
    *report = bytes.data;
    return DRIVER_OK;
}

static bool timed_out_compiling(arena *memory, const process *child) {
    return child->end == PROCESS_TIMED_OUT &&
           !strstr(process_output(memory, child), TRIAL_COMPILED);
}

static const char *describe_end(arena *memory, const process *child) {
    return arena_format(memory, "%s%s", process_describe_end(memory, child),
                        timed_out_compiling(memory, child) ? " while compiling" : "");
}

// Passes on what a trial printed, less the line that is only for us.
static void relay(arena *memory, const char *output) {
    char *rest = arena_format(memory, "%s", output);
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line && !strstr(line, TRIAL_COMPILED))
            fprintf(stderr, "%s\n", line);
}

driver_status children_run_reference(session *self, const trial_report **report) {
    process child = prepare(self, TRIAL_REFERENCE, "");
    if (process_run(&self->space, &child, 1, 1))
        return read_report(self, report);
    if (interrupts_pending())
        return DRIVER_BAD_TOOLCHAIN;
    const char *output = process_output(self->memory, &child);
    relay(self->memory, output);
    if (strstr(output, CHECK_MISMATCH))
        driver_note(
            "two runs of the untuned kernel disagree; if they may, use --ignore or --tolerance");
    if (child.end == PROCESS_EXITED && child.code <= DRIVER_BAD_TOOLCHAIN)
        return (driver_status)child.code;
    bool is_slow = child.end == PROCESS_TIMED_OUT;
    bool is_own_fault = is_slow && !timed_out_compiling(self->memory, &child);
    return driver_fail(is_own_fault ? DRIVER_BAD_INPUT : DRIVER_BAD_TOOLCHAIN,
                       "the untuned kernel %s%s", describe_end(self->memory, &child),
                       is_slow ? "; if it needs longer, raise --timeout" : "");
}

void children_build(session *self, const candidate *candidates, int count) {
    process *builds = ARENA_ARRAY(self->memory, process, count);
    int needed = 0;
    for (const candidate *each = candidates; each < candidates + count; each++)
        if (each->instance && !journal_find(&self->progress, self->shape, each->text))
            builds[needed++] = prepare(self, TRIAL_BUILD, each->text);
    if (needed > 1 && self->architecture != TUNING_SIMULATOR)
        process_run(&self->space, builds, needed, needed);
}

// The first error that it printed, or else how it ended.
static const char *describe_failure(arena *memory, const process *child) {
    const char *error = strstr(process_output(memory, child), "error: ");
    if (!error || child->end != PROCESS_EXITED)
        return describe_end(memory, child);
    error += strlen("error: ");
    return arena_format(memory, "%.*s", (int)strcspn(error, "\n"), error);
}

driver_status children_measure(session *self, candidate *tried) {
    process child = prepare(self, TRIAL_CANDIDATE, tried->text);
    if (!process_run(&self->space, &child, 1, 1)) {
        tried->result = (measurement){.failure = describe_failure(self->memory, &child)};
        tried->is_in_doubt = child.end != PROCESS_TIMED_OUT &&
                             (child.end != PROCESS_EXITED || child.code != DRIVER_BAD_INPUT);
        return interrupts_pending() ? DRIVER_BAD_TOOLCHAIN : DRIVER_OK;
    }
    const trial_report *report = NULL;
    DRIVER_TRY(read_report(self, &report));
    tried->result = (measurement){.microseconds = report->microseconds};
    return DRIVER_OK;
}

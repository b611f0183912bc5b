// Tunes each shape in turn, and saves its rule as soon as it is known.
#include "tuner/session.h"

#include <inttypes.h>

#include "driver/interrupts.h"

static driver_status check_ignored(const session *self) {
    VECTOR_EACH (name, self->command->ignored) {
        bool is_output = false;
        VECTOR_EACH (argument, self->export->signature->arguments)
            is_output |= argument->is_writable && strcmp(argument->name, *name) == 0;
        if (!is_output)
            return driver_fail(DRIVER_BAD_USAGE, "--ignore: %s has no writable tensor named '%s'",
                               self->export->name, *name);
    }
    return DRIVER_OK;
}

// Gives the measured shape in words. Unless a range was asked for, the rule is for it alone.
static const char *set_ranges(const session *self, const trial_report *report, tuning_rule *rule) {
    const char *words = "";
    const ir_signature *signature = self->export->signature;
    for (int i = 0; i < signature->extents.count; i++) {
        const char *name = signature->extents.items[i].name;
        tuning_range range = self->shapes.items[self->shape].ranges[i];
        if (!range.extent)
            range = (tuning_range){name, report->extents[i], report->extents[i]};
        if (range.low > 0 || range.high < INT64_MAX)
            VECTOR_PUSH(self->memory, &rule->ranges, range);
        words = arena_format(self->memory, "%s %s=%" PRId64, words, name, report->extents[i]);
    }
    return words;
}

static driver_status tune_shape(session *self) {
    const trial_report *report = NULL;
    DRIVER_TRY(children_run_reference(self, &report));
    if (self->shape == 0) {
        self->architecture = report->architecture;
        journal_open(&self->progress, self->memory, self->command, self->program,
                     self->architecture);
        if (self->architecture == TUNING_SIMULATOR)
            driver_note("tuning on the simulator; its rules do not apply to any GPU");
    }
    tuning_rule rule = {.kernel = self->export->name, .architecture = self->architecture};
    const char *shape = set_ranges(self, report, &rule);
    const char *title = arena_format(self->memory, "%s %s%s", rule.kernel,
                                     tuning_format_target(self->memory, rule.architecture), shape);
    fprintf(stderr, "%s (shape %d of %d)\n", title, self->shape + 1, self->shapes.count);

    double untuned = report->microseconds;
    candidate best;
    DRIVER_TRY(search_run(self, &untuned, &best));
    rule.settings = best.settings;
    const char *times =
        arena_format(self->memory, "%.1f us, untuned %.1f us", best.result.microseconds, untuned);
    DRIVER_TRY(
        tuning_save(self->memory, self->command->output, &rule,
                    arena_format(self->memory, "%s%s%s", times, *shape ? ", at" : "", shape)));
    printf("%s: %s (%s)\n", title, *best.text ? best.text : "no hints", times);
    fflush(stdout);
    return DRIVER_OK;
}

static driver_status tune_shapes(session *self) {
    for (; self->shape < self->shapes.count; self->shape++)
        DRIVER_TRY(tune_shape(self));
    remove(self->progress.path);
    if (self->mismatch_count)
        driver_note("%d of the candidates gave different results; look for a fault in the kernel, "
                    "or see --tolerance",
                    self->mismatch_count);
    printf("wrote %s\n", self->command->output);
    return DRIVER_OK;
}

driver_status session_run(arena *memory, const tuner_command *given) {
    tuner_command command = *given;
    pipeline *stages = ARENA_NEW(memory, pipeline);
    session self = {memory, .command = &command,
                    .executable = path_resolve(memory, "/proc/self/exe")};
    if (!self.executable)
        return driver_fail(DRIVER_BAD_TOOLCHAIN, "cannot find this program, to run trials: %m");
    DRIVER_TRY(pipeline_open(stages, memory, command.source, &command.pipeline));
    DRIVER_TRY(pipeline_find_export(stages, command.kernel, &self.export));
    self.program = stages->program;
    command.kernel = self.export->name;
    DRIVER_TRY(check_ignored(&self));
    DRIVER_TRY(tuner_expand_shapes(memory, self.export->signature, &command.arguments.words,
                                   &self.shapes));
    DRIVER_TRY(tuning_check_output(memory, command.output));

    DRIVER_TRY(workspace_open(memory, command.pipeline.tileiras.verbose, &self.space));
    driver_status status = tune_shapes(&self);
    if (interrupts_pending() && status) {
        fputc('\n', stderr);
        driver_note("interrupted; run the same command to carry on from here");
    }
    workspace_close(&self.space);
    return status;
}

// Builds a candidate, runs it on fresh data, checks it and times it.
#include "tuner/trial.h"

#include <signal.h>
#include <sys/prctl.h>

#include "runner/device.h"
#include "runner/timing.h"
#include "tuner/check.h"

static const double seconds_of_timing = 0.2;

typedef struct {
    arena *memory;
    const tuner_command *command;
    int architecture;
    const sema_export *original;
    const ctile_kernel *kernel;
} trial;

// The candidate is built alone, so that a launch which it refuses cannot fall back on other code.
static driver_status build(trial *self) {
    const tuner_command *command = self->command;
    pipeline_options options = command->pipeline;
    runner_target(self->architecture, &options);
    pipeline *stages = ARENA_NEW(self->memory, pipeline);
    DRIVER_TRY(pipeline_open(stages, self->memory, command->source, &options));
    DRIVER_TRY(pipeline_find_export(stages, command->kernel, &self->original));

    const char *text = command->trial.settings;
    const source_file *line = source_from_memory(self->memory, "settings", text, strlen(text));
    tuning_settings settings = {0};
    if (!line ||
        !tuning_parse_settings((source_span){line, 0, line->size}, &stages->report, &settings))
        return DRIVER_BAD_USAGE;
    const sema_export *instance =
        tuning_instantiate(stages->program, self->original, &settings, &stages->report);
    return instance ? pipeline_build_kernel(stages, instance, &self->kernel) : DRIVER_BAD_INPUT;
}

static driver_status write_report(const trial *self, const runner_call *call, double microseconds) {
    const ctile_kernel *kernel = self->kernel;
    size_t size = sizeof(trial_report) + kernel->extent_count * sizeof(int64_t);
    trial_report *report = arena_allocate(self->memory, size);
    report->microseconds = microseconds;
    report->architecture = self->architecture;
    for (int i = 0; i < kernel->extent_count; i++)
        report->extents[i] = call->values[kernel->parameter_count + i].integer;
    return workspace_write(
        arena_format(self->memory, "%s/" TRIAL_REPORT_NAME, self->command->trial.folder),
        (file_bytes){report, size});
}

// The last timed run is checked too, as a race may not show the first time.
static driver_status measure(const trial *self, runner_call *call) {
    const tuner_command *command = self->command;
    double tolerance = check_usual_tolerance(self->original);
    timing_result timing;
    DRIVER_TRY(runner_prepare(self->memory, self->kernel, &command->arguments, call));
    DRIVER_TRY(check_fill_outputs(call, self->original, command->arguments.seed));
    DRIVER_TRY(runner_run(call));
    DRIVER_TRY(runner_download(call));
    DRIVER_TRY(command->trial.role == TRIAL_REFERENCE
                   ? check_save_reference(self->memory, command, call)
                   : check_results(self->memory, command, call, tolerance));
    DRIVER_TRY(timing_measure(call, seconds_of_timing, &timing));
    DRIVER_TRY(runner_download(call));
    DRIVER_TRY(check_results(self->memory, command, call, tolerance));
    return write_report(self, call, timing.microseconds);
}

driver_status trial_run(arena *memory, const tuner_command *command) {
    prctl(PR_SET_PDEATHSIG, SIGTERM); // a kernel that hangs must not outlive a killed tuner
    if (!freopen("/dev/null", "w", stdout))
        return driver_fail(DRIVER_BAD_TOOLCHAIN, "cannot discard what the kernel prints: %m");
    trial self = {memory, command, .architecture = command->trial.architecture};
    if (command->trial.role == TRIAL_BUILD) {
        build(&self); // a failure shows at the candidate's own turn, and must not stop the others
        return DRIVER_OK;
    }
    DRIVER_TRY(runner_open_device(command->device, &command->pipeline, &self.architecture));
    DRIVER_TRY(build(&self));
    driver_note(TRIAL_COMPILED);
    runner_call call = {0};
    driver_status status = measure(&self, &call);
    runner_release(&call);
    return status;
}

// ctile-run: compiles one exported kernel and runs it on the tensors that the command line gives.
#include "driver/tool.h"
#include "runner/command.h"
#include "runner/device.h"
#include "runner/results.h"
#include "runner/timing.h"

static const double seconds_of_timing = 0.5;

static driver_status print_time(runner_call *call) {
    timing_result time;
    DRIVER_TRY(timing_measure(call, seconds_of_timing, &time));
    const char *variant = ctile_last_variant();
    printf("%s: median %.1f us of %d runs (variant: %s)\n", call->kernel->name, time.microseconds,
           time.runs, *variant ? variant : "none");
    return DRIVER_OK;
}

static driver_status run_kernel(arena *memory, runner_command *command, runner_call *call) {
    int architecture;
    const ctile_kernel *kernel;
    DRIVER_TRY(runner_open_device(command->device, &command->pipeline, &architecture));
    runner_target(architecture, &command->pipeline);
    DRIVER_TRY(pipeline_load_kernel(memory, command->source, command->kernel, &command->pipeline,
                                    &kernel));
    DRIVER_TRY(runner_prepare(memory, kernel, &command->arguments, call));
    if (command->folder)
        DRIVER_TRY(results_check_folder(memory, call, command->folder));
    if (architecture == TUNING_SIMULATOR)
        driver_note("running %s on the simulator", kernel->name);
    else
        driver_note("running %s on the GPU (sm_%d)", kernel->name, architecture);
    DRIVER_TRY(runner_run(call));
    DRIVER_TRY(runner_download(call));
    if (command->folder)
        DRIVER_TRY(results_save(memory, call, command->folder));
    else
        results_print(call);
    return command->benchmarks ? print_time(call) : DRIVER_OK;
}

static driver_status run(arena *memory, int count, char **words) {
    runner_command command;
    runner_call call = {0};
    DRIVER_TRY(runner_parse_command(memory, count, words, &command));
    driver_status status = command.source ? run_kernel(memory, &command, &call) : DRIVER_OK;
    runner_release(&call);
    return status;
}

int main(int count, char **words) {
    return tool_main(count, words, run);
}

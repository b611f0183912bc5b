// ctile-run: compiles one exported kernel and runs it on the tensors that the command line gives.
#include "driver/outputs.h"
#include "runner/command.h"
#include "runner/results.h"
#include "runner/timing.h"

static driver_status compile(arena *memory, runner_command *command, const ctile_kernel **kernel) {
    int architecture;
    DRIVER_TRY(runner_open_device(command->device, &architecture));
    command->pipeline.simulator_only = !architecture;
    command->pipeline.architecture_count = 1;
    if (architecture)
        command->pipeline.architectures[0] = architecture;
    return pipeline_load_kernel(memory, command->source, command->kernel, &command->pipeline,
                                kernel);
}

static driver_status run(arena *memory, runner_command *command, runner_call *call) {
    const ctile_kernel *kernel;
    DRIVER_TRY(compile(memory, command, &kernel));
    DRIVER_TRY(runner_prepare(memory, kernel, &command->arguments, call));
    if (command->folder)
        DRIVER_TRY(results_check_folder(memory, call, command->folder));
    if (command->pipeline.simulator_only)
        driver_note("running %s on the simulator", kernel->name);
    else
        driver_note("running %s on the GPU (sm_%d)", kernel->name, kernel->targets->architecture);
    DRIVER_TRY(runner_run(call));
    DRIVER_TRY(command->folder ? results_save(memory, call, command->folder) : results_print(call));
    if (command->benchmarks) {
        timing_result time;
        DRIVER_TRY(timing_measure(call, 0.5, &time));
        const char *variant = ctile_last_variant();
        printf("%s: median %.1f us of %d runs (variant: %s)\n", kernel->name, time.microseconds,
               time.runs, *variant ? variant : "none");
    }
    return DRIVER_OK;
}

int main(int count, char **words) {
    arena *memory = arena_create(NULL);
    runner_command command;
    runner_call call = {0};
    driver_status status = runner_parse_command(memory, count, words, &command);
    if (!status && command.source)
        status = run(memory, &command, &call);
    runner_release(&call);
    arena_destroy(memory);
    return (int)(status ? status : outputs_flush_printed());
}

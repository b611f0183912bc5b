// ctile-run's command line.
#ifndef RUNNER_COMMAND_H
#define RUNNER_COMMAND_H

#include "driver/pipeline.h"
#include "runner/call.h"

typedef struct {
    const char *source; // NULL once --help or --version has been answered
    const char *kernel; // NULL for the only export
    const char *device; // NULL for the default
    const char *folder; // NULL prints the results
    bool benchmarks;
    runner_arguments arguments;
    pipeline_options pipeline;
} runner_command;

driver_status runner_parse_command(arena *memory, int count, char **words, runner_command *command);

#endif

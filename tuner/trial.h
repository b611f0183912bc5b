// One trial of one candidate. It runs in a child process, which may crash or hang.
#ifndef TUNER_TRIAL_H
#define TUNER_TRIAL_H

#include "tuner/command.h"

// What a trial that succeeds leaves in its folder.
#define TRIAL_REPORT_NAME "report"
// What it prints once its kernel is compiled, so that a hang of tileiras can be told from the
// kernel's own.
#define TRIAL_COMPILED "the kernel is compiled"

typedef struct {
    double microseconds;
    int architecture;  // or TUNING_SIMULATOR
    int64_t extents[]; // the named ones
} trial_report;

driver_status trial_run(arena *memory, const tuner_command *command);

#endif

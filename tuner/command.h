// ctile-tune's command line.
#ifndef TUNER_COMMAND_H
#define TUNER_COMMAND_H

#include "driver/pipeline.h"
#include "runner/call.h"

// ctile-tune runs itself for each trial, with hidden options that say which.
typedef enum {
    TRIAL_NONE,
    TRIAL_BUILD,     // only fills the cache
    TRIAL_REFERENCE, // saves its results, and times itself
    TRIAL_CANDIDATE, // compares its results with those, and times itself
} trial_role;

typedef struct {
    const char *source; // NULL after --help or --version
    const char *kernel, *output, *device;
    pipeline_options pipeline; // tileiras's time limit is each trial's too
    runner_arguments arguments;
    process_words options; // as they were given, for the trials
    process_words ignored; // tensors that are not compared
    double tolerance;      // negative leaves it to the kernel's types
    unsigned hints;        // a bit for each tuning_hint to search

    struct {
        int role; // a trial_role
        const char *settings, *folder;
        int architecture; // for a build
    } trial;
} tuner_command;

extern const char *const trial_role_names[];

driver_status tuner_parse_command(arena *memory, int count, char **words, tuner_command *command);

#endif

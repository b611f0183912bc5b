// Runs other programs, several at once, with no shell, each under a time limit.
#ifndef DRIVER_PROCESS_H
#define DRIVER_PROCESS_H

#include <sys/types.h>

#include "driver/workspace.h"
#include "support/vector.h"

typedef enum {
    PROCESS_UNFINISHED, // never started, or stopped for another's failure or an interrupt
    PROCESS_EXITED,     // `code` is the status
    PROCESS_KILLED,     // `code` is the signal
    PROCESS_TIMED_OUT,
    PROCESS_UNSTARTABLE, // `code` is an errno
} process_end;

typedef VECTOR(const char *) process_words;

typedef struct {
    process_words arguments;
    process_words environment; // "NAME=VALUE" sets a variable, and "NAME" unsets it
    int time_limit;            // in seconds
    bool cleans_up; // it has children of its own to stop, so it gets SIGTERM and a moment first

    process_end end;
    int code;
    const char *log; // the file that holds its standard output and error
    pid_t id;        // while it runs
    double deadline;
} process;

#define PROCESS_ADD(memory, words, ...)                                                            \
    process_add_words(memory, words, (const char *[]){__VA_ARGS__, NULL})
void process_add_words(arena *memory, process_words *words, const char *const *added);

// Starts them in order, `parallel` at a time, and stops them all at the first failure or an
// interrupt. True if all succeeded. No child, and no child of theirs, outlives the call.
bool process_run(workspace *space, process *processes, int count, int parallel);

static inline bool process_succeeded(const process *child) {
    return child->end == PROCESS_EXITED && child->code == 0;
}

// What it printed.
const char *process_output(arena *memory, const process *child);
// How it ended, as in "crashed (Segmentation fault)".
const char *process_describe_end(arena *memory, const process *child);
// Its arguments, quoted for pasting into a shell.
const char *process_command_line(arena *memory, const process_words *arguments);

#endif

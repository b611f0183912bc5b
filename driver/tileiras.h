// Turns low-level functions into cubins with tileiras: in parallel, and through the cache.
#ifndef DRIVER_TILEIRAS_H
#define DRIVER_TILEIRAS_H

#include "codegen/bytecode/bytecode.h"
#include "driver/files.h"
#include "driver/status.h"

typedef struct {
    const char *path; // NULL looks for it
    int jobs;         // how many run at once
    int time_limit;   // in seconds, for up to eight functions
    bool line_info;
    bool verbose;
} tileiras_options;

// One cubin.
typedef struct {
    bytecode_functions functions;
    int architecture;
    bool wants_remarks;

    file_bytes cubin;   // defines every function
    file_bytes remarks; // tileiras's YAML
} tileiras_job;

// The code that tileiras makes, and so its time, grows with the lanes of each op.
int64_t tileiras_estimate_cost(const ir_function *function);

// Asked when tileiras crashes on one function, which it will do every time. `ending` says how. True
// if the caller has done without the function as it was, and said so.
typedef bool tileiras_rescuer(void *user, ir_function *function, const char *ending);

// On a failure, says whose fault it is, and keeps a reproducer. After a rescue it gives DRIVER_OK
// with the jobs unfinished, and the caller starts again.
driver_status tileiras_run(arena *memory, const tileiras_options *options, tileiras_job *jobs,
                           int count, tileiras_rescuer *rescue, void *user);

#endif

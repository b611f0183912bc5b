// From source to launch descriptors. Each step prints its own errors, to standard error, and gives
// the tool's exit status.
#ifndef DRIVER_PIPELINE_H
#define DRIVER_PIPELINE_H

#include "codegen/launch.h"
#include "driver/cubin.h"
#include "driver/tileiras.h"
#include "driver/tuning.h"

enum { PIPELINE_MAX_TARGETS = 16 };

typedef struct {
    sema_options source;
    int architectures[PIPELINE_MAX_TARGETS], architecture_count;
    bool simulator_only; // leaves out the cubins, and so needs no tileiras
    bool code_only;      // quicker, but nothing can be described or explained
    int optimization;
    ir_lowering lowering;
    const char *tuning;      // a tuning file
    const char *variant;     // keeps only this variant and the general one
    const char *print_after; // the name of a pass, or "all"
    bool verify;             // after every pass, and not only the last
    tileiras_options tileiras;
} pipeline_options;

// sm_90, -O3 and all cores.
pipeline_options pipeline_default_options(void);

// The whole way for one export, which lives in `memory`. `name` may be NULL if there is only one.
driver_status pipeline_load_kernel(arena *memory, const char *path, const char *name,
                                   const pipeline_options *options, const ctile_kernel **kernel);

// ---- Step by step ----

// One function for the GPU.
typedef struct {
    const ir_launch *launch;
    ir_plan *plan;
    const ir_function *kernel; // at the high level
    int architecture;
    bool is_settled;       // its hints are final
    int spilled_occupancy; // the compiler's first choice, if that was given up for spilling
    // These come with assembling.
    ctile_image *image;
    cubin_resources resources;
    file_bytes remarks;
} pipeline_code;

typedef struct {
    const sema_export *source;
    launch_export launch;
    bytecode_functions code, checked; // the first target's, for the GPU and for the simulator
} pipeline_export;

typedef struct {
    arena *memory;
    pipeline_options options;
    ir_context context;
    diagnostics report;
    sema_program *program;
    tuning_file tuning;
    map export_names;
    arena *planned; // holds the next three lines' contents
    VECTOR(pipeline_export *) exports;
    VECTOR(pipeline_code *) code; // of all exports and targets
    map code_by_function, symbols;
    bool found_variant, found_pass; // those that the options name
} pipeline;

// Runs the front end, and reads the tuning file. The pipeline must not move afterwards.
driver_status pipeline_open(pipeline *self, arena *memory, const char *path,
                            const pipeline_options *options);
// Lists the exports if none has the name.
driver_status pipeline_find_export(pipeline *self, const char *name, const sema_export **found);
// Runs the passes for every target, and adds to `exports` and `code`.
driver_status pipeline_plan(pipeline *self, const sema_export *source);
// Frees all that was planned, with its descriptors.
void pipeline_forget(pipeline *self);

typedef enum {
    PIPELINE_CUBIN_PER_FUNCTION, // but for small functions, in a large build
    PIPELINE_CUBIN_PER_TARGET,
    PIPELINE_WITH_REMARKS, // a cubin per function
} pipeline_assembly;

// Makes cubins of all that was planned, unless the options ask for the simulator alone. A variant
// that tileiras crashes on is taken out of its plan, unless it is the general one.
driver_status pipeline_assemble(pipeline *self, pipeline_assembly kind);
// The descriptor holds the simulator's build, and whatever was assembled.
driver_status pipeline_describe(pipeline *self, const pipeline_export *export,
                                const ctile_kernel **kernel);
// Plans, assembles and describes one export, and forgets those planned before.
driver_status pipeline_build_kernel(pipeline *self, const sema_export *source,
                                    const ctile_kernel **kernel);

pipeline_code *pipeline_find_code(const pipeline *self, const ir_function *function);
ctile_image *pipeline_make_image(pipeline *self, const void *bytes, size_t size);
// The options' own, with the installed kernel library last on the include path.
sema_options pipeline_source_options(arena *memory, const pipeline_options *options);

#endif

// Tuning files: the tune(...) values and hints that a kernel takes, by target and range of shapes.
#ifndef DRIVER_TUNING_H
#define DRIVER_TUNING_H

#include "codegen/launch.h"
#include "driver/status.h"
#include "sema/sema.h"

enum { TUNING_SIMULATOR = 0 }; // in place of an architecture

typedef enum {
    TUNING_WORKER_WARPS,
    TUNING_OCCUPANCY,
    TUNING_CTAS,
    TUNING_SWIZZLE,
    TUNING_LATENCY,
    TUNING_NO_TMA,
    TUNING_PERSISTENT,
    TUNING_REVERSE,
    TUNING_HINT_COUNT
} tuning_hint;

extern const char *const tuning_hint_names[TUNING_HINT_COUNT + 1]; // ends with NULL

typedef struct {
    VECTOR(sema_choice) choices;
    int hints[TUNING_HINT_COUNT]; // zero leaves one as it is; `reverse` has a bit for each axis
} tuning_settings;

typedef struct {
    const char *extent;
    int64_t low, high;
} tuning_range;

typedef struct {
    const char *kernel;
    int architecture;
    VECTOR(tuning_range) ranges; // an extent that is not named may be anything
    tuning_settings settings;
    source_span span;
    // These come with tuning_bind.
    const sema_export *instance;
    launch_alternative alternative; // its guards
} tuning_rule;

typedef struct {
    const source_file *source;
    VECTOR(tuning_rule) rules; // the first that matches a launch wins
    uint32_t end;              // where the closing line starts
} tuning_file;

// Each of these reports what is wrong, with its place.
driver_status tuning_read(const char *path, diagnostics *report, tuning_file *file);
driver_status tuning_parse(const source_file *source, diagnostics *report, tuning_file *file);
bool tuning_parse_settings(source_span span, diagnostics *report, tuning_settings *settings);
// "8", "8..64", "8..", "..64" or "..".
bool tuning_parse_range(const char *text, tuning_range *range);

// "BN=128 occupancy(2)", or "" for none.
const char *tuning_format_settings(arena *memory, const tuning_settings *settings);
const char *tuning_format_target(arena *memory, int architecture);
// Passes for a missing or empty file, or a tuning file; anything else must not be replaced.
driver_status tuning_check_output(arena *memory, const char *path);
// Replaces the rule for the same shapes, or adds it before any wider one. The rest of the file,
// with its comments, stays as it is.
driver_status tuning_save(arena *memory, const char *path, const tuning_rule *rule,
                          const char *comment);

// The export under these settings. NULL after reporting an error.
sema_export *tuning_instantiate(sema_program *program, const sema_export *original,
                                const tuning_settings *settings, diagnostics *report);
// Instantiates every rule, and refuses those that the source has outgrown. `exports` is by name.
driver_status tuning_bind(tuning_file *file, sema_program *program, const map *exports,
                          diagnostics *report);

#endif

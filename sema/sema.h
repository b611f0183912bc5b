// The front end's entry points: from source text to high-level kernels.
#ifndef SEMA_SEMA_H
#define SEMA_SEMA_H

#include "ir/kernel.h"
#include "support/diagnostics.h"

typedef struct {
    const char *const *include_folders;
    int include_count;
    const char *const *defines; // "NAME=VALUE", or "NAME" for NAME=1
    int define_count;
} sema_options;

// A `tune(...)` that an export depends on.
typedef struct {
    // The parameter or constant that it initialises, else "tune". Unique in the export: a name's
    // second site is NAME.2. Sites in an export's second alternative and later ones count too.
    const char *name;
    VECTOR(const char *) candidates; // each value as text: "128", "true", "0.5"
    int chosen;                      // an index among the candidates
} sema_tune_site;

// By name and value, so that a choice outlives edits to the source.
typedef struct {
    const char *site, *candidate;
} sema_choice;

typedef struct {
    const char *name; // a C identifier
    source_span span; // of the name
    const ir_signature *signature;
    // Each is named as the export and has its parameters. The first whose header holds is launched.
    VECTOR(ir_function *) alternatives;
    // The compile-time parameters whose values are untuned and equal in all alternatives.
    ir_named_numbers numbers;
    VECTOR(sema_tune_site) tune_sites; // those that these choices reach
    const struct ast_node *declaration;
} sema_export;

typedef struct {
    VECTOR(const source_file *) files; // the main file, then each one that it includes
    VECTOR(sema_export) exports;       // in source order
    struct sema_unit *unit;
} sema_program;

// All results live in the context's arena. Each gives NULL after reporting any error.
sema_program *sema_compile(ir_context *context, const char *path, const sema_options *options,
                           diagnostics *report);
// The same for text in memory, which may not use #include. `path` only names it.
sema_program *sema_compile_text(ir_context *context, const char *path, const char *text,
                                size_t size, const sema_options *options, diagnostics *report);
// Builds the export afresh. A site that no choice names takes its first value. A choice whose site
// is not reached is ignored (compare with the result's tune_sites), but a candidate that its site
// lacks is an error.
sema_export *sema_instantiate(sema_program *program, const sema_export *original,
                              const sema_choice *choices, int choice_count, diagnostics *report);

// Only parses. False after reporting any error.
bool sema_print_ast(arena *memory, const char *path, const sema_options *options, FILE *output,
                    diagnostics *report);

#endif

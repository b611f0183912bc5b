// Builtins. To add one, write its handler and a row in the table of its file.
#ifndef SEMA_BUILTIN_H
#define SEMA_BUILTIN_H

#include "sema/expression.h"

enum { SEMA_MAX_OPTIONS = 8 };

typedef enum {
    SEMA_READS = 1,
    SEMA_EFFECT = 2,
    SEMA_TILES = 4, // it works across lanes, so it has no meaning for a single element
} sema_trait;

// The arguments have been checked against the builtin's pattern, and none is an error.
typedef struct {
    const struct sema_builtin *builtin;
    source_span span;
    int count;
    const sema_value *arguments;
    int option_count;
    struct {
        const char *name;
        sema_value value;
    } options[SEMA_MAX_OPTIONS];
} sema_call;

typedef struct sema_builtin {
    const char *name;
    // A letter for each argument: number, view, partition, chunk, type, list, string, helper, or
    // x for any. Those after a | may be left out, and a * repeats the one before.
    const char *pattern;
    const char *usage;   // its arguments, for hints
    const char *options; // each followed by a space
    sema_value (*build)(sema_state *sema, const sema_call *call);
    int code; // for a handler that serves several
    unsigned traits;
} sema_builtin;

// Each ends with a zeroed row.
extern const sema_builtin sema_access_builtins[], sema_view_builtins[], sema_tile_builtins[],
    sema_reduce_builtins[], sema_math_builtins[], sema_debug_builtins[];

const sema_builtin *sema_builtin_named(const char *name);
void sema_offer_builtins(diagnostics_spelling *spelling);
// Our way to write what another language calls `name`, or NULL.
const char *sema_foreign_name_hint(const char *name);

// Evaluates an option into the call. False after an error.
bool sema_add_option(sema_state *sema, sema_call *call, const ast_node *option);
// Reports an argument such as `axis = 1`, where no variable has that name. False for any other.
bool sema_refuse_undotted_option(sema_state *sema, const sema_builtin *builtin,
                                 const ast_node *argument);
// Checks the arguments, which it may replace, and runs the handler.
sema_value sema_call_builtin(sema_state *sema, sema_call *call, sema_value *arguments);
// NULL when the call does not give it.
const sema_value *sema_option(const sema_call *call, const char *name);
// Leaves `flag` as it is when the call does not give it. False after an error.
bool sema_flag_option(sema_state *sema, const sema_call *call, const char *name, bool *flag);
// The result of a call, which is a constant if it folded and all the arguments are.
sema_value sema_result(const sema_call *call, const sema_element *element, ir_value *ir);

static inline bool sema_is_reference(const ast_node *parameter) {
    return parameter->flags & AST_REFERENCE && !(parameter->type->flags & AST_CONST);
}

#endif

// The front end's state while it builds one export: errors, limits, names and control flow.
#ifndef SEMA_STATE_H
#define SEMA_STATE_H

#include "sema/sema.h"
#include "sema/value.h"

enum {
    SEMA_MAX_LANES = 1 << 20,
    SEMA_MAX_DEPTH = 2000, // of the syntax, with helpers inlined
    SEMA_MAX_REGIONS = 200,
    SEMA_MAX_CALLS = 100,
    SEMA_MAX_VIEW_DEPTH = 100,
    SEMA_MAX_ARGUMENTS = 64,
    SEMA_MAX_UNROLL = 4096,
    SEMA_MAX_EXITS = 1000,       // of one loop: a pass may nest the rest of the body in each
    SEMA_MAX_HEADER_OPS = 16384, // every proof reads the header
    SEMA_MAX_OPS = 300000,       // in a file
    SEMA_MAX_STEPS = 1500000,    // syntax nodes interpreted, in a file
};

typedef enum { SEMA_UNSEEN, SEMA_PENDING, SEMA_KNOWN } sema_progress;

typedef struct {
    const ast_node *node;
    sema_progress progress; // of a constant's or a typedef's value
    sema_value value;
    bool is_tuned; // then each export works the value out again
    sema_progress purity;
    bool is_pure; // of a helper
} sema_global;

// What the exports of a file share.
typedef struct sema_unit {
    ir_context *context;
    map globals;
    VECTOR(sema_global *) global_list;
    ir_function *scratch; // holds the constants that are worked out before a kernel exists
    int64_t step_count;
    int op_count;
    bool has_faults;  // a file-scope declaration has an error
    bool has_stopped; // at a limit
} sema_unit;

typedef struct {
    sema_value value;
    const char *fixed; // what it is, if it cannot be assigned to: "an extent"
    int serial;        // in order of creation
    int merge_index, walk;
    bool is_tuned;
    bool is_unrolled; // an unrolled loop's counter: it stays constant, and no branch merges it
} sema_variable;

typedef VECTOR(sema_variable *) sema_variables;

typedef struct sema_binding {
    const char *name;
    source_span span;
    sema_variable *variable;
    const struct sema_frame *frame;
    int index;
    struct sema_binding *shadowed;
} sema_binding;

// `continue`, and `break` in an unrolled loop, set hidden flags that guard what follows.
typedef struct sema_loop {
    struct sema_loop *outer;
    ir_op *op; // NULL when unrolled
    sema_variables carried;
    sema_variable *skipped, *broke;
    int exit_count;
    bool has_plain_exit; // one that is not a return
} sema_loop;

// The kernel, an inlined helper, a view's body, or a file-scope value.
typedef struct sema_frame {
    struct sema_frame *caller;
    const ast_node *node;
    const ir_location *call;
    int depth, outer_scope;
    int branch_depth; // the run-time branches and loops that are open in it
    sema_loop *loop;
    sema_variable *returned, *result;
    sema_value result_type; // SEMA_TYPE or SEMA_VOID; SEMA_ERROR until `auto` is known
    ir_values untyped;      // stand-ins for the result, typed by the first return
} sema_frame;

typedef struct {
    sema_variable *variable;
    sema_value old;
} sema_change;

// Where code is being built.
typedef struct {
    // In a header, a view's body or a reduction's helper, what to call the place. There, code has
    // no effects and no regions: both arms of a branch are built, and a select joins them.
    const char *flat;
    bool is_view_body; // a scalar of the source stands for a tile of coordinates
} sema_mode;

typedef struct {
    sema_unit *unit;
    arena *memory;
    diagnostics *report;
    diagnostics *limit_report; // the real one, while `report` discards
    ir_builder builder;
    sema_mode mode;
    int depth, region_depth;

    sema_export *export;
    const ast_node *instance; // as written in an `export`, else NULL
    int alternative;
    const ir_op *grid; // NULL until the header is built
    bool is_wide;

    sema_frame *frame;
    map names;
    VECTOR(sema_binding *) bindings;
    int scope; // the first binding of the innermost scope
    int variable_count, walk_count;
    VECTOR(sema_change) trail;

    const sema_choice *choices;
    int choice_count;
    map tune_sites, tune_names, tuned_globals;
    const char *initialising; // the name that a tune(...) here would take
    int tuned_reads;          // rises whenever a tuned value is used
} sema_state;

// state.c
// Reports an error with the chain of calls that led to it. Text after a newline is the hint.
[[gnu::format(printf, 3, 4)]]
sema_value sema_error(sema_state *sema, source_span span, const char *format, ...);
// The same for a limit, after which nothing more is compiled.
[[gnu::format(printf, 3, 4)]]
sema_value sema_stop(sema_state *sema, source_span span, const char *format, ...);
void sema_note_instance(sema_state *sema);
// "\ndid you mean ...?" or "".
const char *sema_suggestion(sema_state *sema, const diagnostics_spelling *spelling);
// Counts a step and a level of recursion. Unless it gives false, call sema_leave.
bool sema_enter(sema_state *sema, source_span span);
void sema_leave(sema_state *sema);

// Counts work that visits no syntax towards the limit on steps.
static inline void sema_charge(sema_state *sema, size_t steps) {
    sema->unit->step_count += (int64_t)steps;
}

// Gives the ops that follow this place in the source.
void sema_locate(sema_state *sema, source_span span);
// The source of a value, shortened, for messages.
const char *sema_quote(sema_state *sema, source_span span);

static inline const char *sema_type_text(sema_state *sema, sema_value value) {
    return sema_describe(sema->memory, value);
}

static inline const char *sema_shape_text(sema_state *sema, const ir_shape *shape) {
    return sema_describe_shape(sema->memory, shape);
}

// The type of block indices, counts and coordinates.
static inline const sema_element *sema_index_element(const sema_state *sema) {
    return sema->is_wide ? &sema_i64 : &sema_i32;
}

// The type of positions that run up to an integer, which may not fit an int.
static inline const sema_element *sema_element_below(const sema_state *sema, sema_value bound) {
    bool is_long = bound.element->scalar == SCALAR_I64 || bound.element == &sema_u32;
    return is_long ? &sema_i64 : sema_index_element(sema);
}

// scope.c
// Gives what sema_close_scope takes.
int sema_open_scope(sema_state *sema);
void sema_close_scope(sema_state *sema, int outer);
// A frame sees only its own names and the file's. Its call site is the current location.
void sema_open_frame(sema_state *sema, sema_frame *frame, const ast_node *node);
void sema_close_frame(sema_state *sema);
sema_variable *sema_variable_create(sema_state *sema, sema_value value);
void sema_bind(sema_state *sema, const ast_node *declaration, sema_variable *variable);
// Creates and binds; a second declaration in one scope is an error.
sema_variable *sema_declare(sema_state *sema, const ast_node *declaration, sema_value value,
                            const char *fixed);
// These give NULL for an unknown name.
sema_variable *sema_find_local(const sema_state *sema, const char *name);
sema_global *sema_find_global(const sema_state *sema, const char *name);
sema_value sema_read(sema_state *sema, const sema_variable *variable);
void sema_write(sema_state *sema, sema_variable *variable, sema_value value);
sema_value sema_look_up(sema_state *sema, const ast_node *name);
sema_value sema_global_value(sema_state *sema, sema_global *global);

// branch.c
typedef struct {
    sema_variable *variable;
    sema_value arms[2];
} sema_merge;

typedef struct {
    ir_value *condition;
    ir_op *op; // NULL when flat
    ir_block *outer, *arms[2];
    int trail_mark, variable_count;
    VECTOR(sema_merge) merges;
} sema_branch;

// Open, build the first arm, switch, build the second, close.
void sema_branch_open(sema_state *sema, sema_branch *branch, ir_value *condition, bool is_flat);
void sema_branch_switch(sema_state *sema, sema_branch *branch);
// Merges what the arms assigned, and their two `results` if given.
ir_value *sema_branch_close(sema_state *sema, sema_branch *branch, ir_value *const *results);
// Code between these two is checked, then thrown away with all that it assigned.
void sema_trial_open(sema_state *sema, sema_branch *trial);
void sema_trial_close(sema_state *sema, sema_branch *trial);
// Moves into a new region of `op`, and back out.
void sema_region_enter(sema_state *sema, ir_op *op);
void sema_region_leave(sema_state *sema);

#endif

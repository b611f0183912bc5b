// Expressions: conversions, operators, subscripts and calls. Each function reports its own errors,
// and passes on an error that it is given.
#ifndef SEMA_EXPRESSION_H
#define SEMA_EXPRESSION_H

#include "sema/state.h"

// convert.c
sema_value sema_constant(sema_state *sema, const sema_element *element, uint64_t bits,
                         source_span span);
sema_value sema_real_literal(sema_state *sema, double real, source_span span);
sema_value sema_zero(sema_state *sema, sema_value type);
// The value if it is of this kind. In a view's body, elements are read to give a number.
sema_value sema_expect(sema_state *sema, sema_value value, sema_kind kind);
// Ends a literal's freedom to take another type.
sema_value sema_settle(sema_state *sema, sema_value value);
// Whether a constant can be held as `element`: exactly for integers, in range for floats.
bool sema_fits(sema_value constant, const sema_element *element);
sema_value sema_cast(sema_state *sema, sema_value number, const sema_element *element);
// As a store or an assignment converts.
sema_value sema_convert(sema_state *sema, sema_value value, const sema_element *element);
// Converts and broadcasts, as an assignment does.
sema_value sema_convert_to_type(sema_state *sema, sema_value value, const sema_element *element,
                                const ir_shape *shape);
sema_value sema_truth(sema_state *sema, sema_value value);
// An integer as an i64. `what` names it in errors. These give NULL after one.
ir_value *sema_index(sema_state *sema, sema_value value, const char *what);
ir_value *sema_scalar_index(sema_state *sema, sema_value value, const char *what);
// These give false after an error.
bool sema_require_constant(sema_state *sema, sema_value value, const char *what);
bool sema_integer_in(sema_state *sema, sema_value value, const char *what, int low, int high,
                     int *result);
// A constant from -rank to rank - 1; a negative one counts from the end.
bool sema_axis(sema_state *sema, sema_value value, int rank, int *axis);
bool sema_check_shape(sema_state *sema, const ir_shape *shape, source_span span);
bool sema_shape_of_list(sema_state *sema, sema_value list, ir_shape *shape);
// Drops leading axes of length 1 from `own` as needed. False unless it then broadcasts to `shape`.
bool sema_fit_shape(ir_shape *own, const ir_shape *shape);
// Joins the shape of `number` into `shape`.
bool sema_join_shape(sema_state *sema, ir_shape *shape, sema_value number, source_span span);

// operator.c
// Narrow integers become int. A storage-only type is an error.
sema_value sema_promote(sema_state *sema, sema_value value);
// Converts both to the type that an operator would work in, and checks that they broadcast.
bool sema_unify(sema_state *sema, sema_value *left, sema_value *right, scalar_op operation,
                source_span span);
// On operands of one type; `right` is NULL for one. Constants and literals give their like.
sema_value sema_apply(sema_state *sema, scalar_op operation, sema_value left,
                      const sema_value *right, source_span span);
sema_value sema_unary(sema_state *sema, char symbol, sema_value operand, source_span span);
// `name` is the operator's or the builtin's, for errors.
sema_value sema_binary(sema_state *sema, scalar_op operation, const char *name, sema_value left,
                       sema_value right, source_span span);

// conditional.c: ?:, && and ||
// Gives two numbers one type, as ?: does: equal types stay as they are.
bool sema_unify_choices(sema_state *sema, sema_value *pair, source_span span);
sema_value sema_conditional(sema_state *sema, const ast_node *node);
sema_value sema_logical(sema_state *sema, const ast_node *node);

// expression.c
sema_value sema_evaluate(sema_state *sema, const ast_node *node);
sema_value sema_evaluate_as(sema_state *sema, const ast_node *node, sema_kind kind);
// Names any tune(...) within it.
sema_value sema_evaluate_named(sema_state *sema, const ast_node *node, const char *name);
// A type that a value may have, which a packed field's is not.
sema_value sema_value_type(sema_state *sema, const ast_node *type);
// What a variable or a parameter of this type holds when it is given `value`.
sema_value sema_declared_value(sema_state *sema, const ast_node *type, sema_value value);
sema_value sema_initial_value(sema_state *sema, const ast_node *variable);
// The variable that may be assigned through `target`, or NULL after an error.
sema_variable *sema_assignable(sema_state *sema, const ast_node *target);

// subscript.c and subtile.c
sema_value sema_subscript(sema_state *sema, const ast_node *node);
// A copy of a view's value, with `stage` over it.
sema_value sema_add_stage(sema_state *sema, sema_value view, const ir_view *stage);

// Reports index tiles that a load or a store cannot take.
sema_value sema_refuse_indices(sema_state *sema, int tile_count, const ir_shape *shape,
                               source_span span);

typedef struct {
    enum { SEMA_WHOLE, SEMA_SLICE, SEMA_INDEX, SEMA_ADDED } kind;
    source_span span;
    sema_value index; // as given
    ir_value *start;  // or the index: an i64 scalar or tile
    ir_value *length, *limit;
} sema_selector;

sema_value sema_subtile(sema_state *sema, sema_value tile, const sema_selector *selectors,
                        int count, source_span span);

// builtin_view.c
// The i64 position of each lane.
ir_value *sema_chunk_positions(sema_state *sema, const sema_chunk *chunk);

// projection.c
sema_value sema_define_view(sema_state *sema, const ast_node *node);

// access.c
// Reads SEMA_ELEMENTS, or a view with no axes, inside a view's body.
sema_value sema_read_elements(sema_state *sema, sema_value elements);

// call.c
sema_value sema_call_expression(sema_state *sema, const ast_node *node);
sema_value sema_call_function(sema_state *sema, sema_value function, const sema_value *arguments,
                              int count, source_span span);

// generic.c
// Evaluates what stands in <...>, and puts each value at its parameter's place in `given`. Those
// that are left stay SEMA_VOID.
bool sema_match_generics(sema_state *sema, const ast_node *function, const ast_node *arguments,
                         sema_variable *given);
// In the function's frame: converts each, fills in the defaults, and declares them all.
bool sema_declare_generics(sema_state *sema, const ast_node *function, sema_variable *given,
                           source_span use);

// tune.c
sema_value sema_tune(sema_state *sema, const ast_node *call);

// effects.c
// Whether evaluating it early, or only once, would change nothing but the time taken.
bool sema_is_pure(sema_state *sema, const ast_node *node);
// Pure, and free of tiles.
bool sema_is_cheap(sema_state *sema, const ast_node *node);
// Adds the visible variables that the code may assign to. Start with sema_begin_walk.
void sema_begin_walk(sema_state *sema);
void sema_find_assigned(sema_state *sema, const ast_node *node, sema_variables *assigned);
// Pure, and free of the variables that this walk has found.
bool sema_is_invariant(sema_state *sema, const ast_node *node);

#endif

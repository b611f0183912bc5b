// A pass copies a function through the folding builder, and takes over the ops that it changes.
// Copying a run of ops twice clones it, and mapping a value replaces its uses.
#ifndef IR_REWRITE_H
#define IR_REWRITE_H

#include "ir/build.h"

typedef struct ir_rewriter ir_rewriter;

// Either emits something for `op`, maps its results and returns true, or leaves it to be copied.
typedef bool ir_visitor(ir_rewriter *rewriter, const ir_op *op);

struct ir_rewriter {
    ir_builder builder; // in the new function
    const ir_function *from;
    ir_value **values; // by the old value's id
    ir_visitor *visit; // may be NULL
    void *state;
};

// A rewritten copy, without dead code.
ir_function *ir_rewrite(const ir_function *from, ir_visitor *visit, void *state);

// The same in two steps, for a pass that remaps parameters or emits something first.
ir_rewriter ir_rewrite_begin(const ir_function *from, ir_visitor *visit, void *state);
ir_function *ir_rewrite_finish(ir_rewriter *rewriter);

static inline ir_value *ir_mapped(const ir_rewriter *rewriter, const ir_value *old) {
    return old ? rewriter->values[old->id] : NULL;
}

static inline ir_value *ir_mapped_operand(const ir_rewriter *rewriter, const ir_op *op, int index) {
    return ir_mapped(rewriter, ir_operand(op, index));
}

static inline void ir_map(ir_rewriter *rewriter, const ir_value *old, ir_value *value) {
    rewriter->values[old->id] = value;
}

// Makes `value` the result of `op`, if it has one. False when `value` is NULL, as a visitor wants.
static inline bool ir_replace(ir_rewriter *rewriter, const ir_op *op, ir_value *value) {
    if (value && op->results.count)
        ir_map(rewriter, ir_result(op), value);
    return value != NULL;
}

void ir_map_all(ir_rewriter *rewriter, const ir_values *old, const ir_values *values);
// Gives `copy` results of the types of `op`'s, and maps those to them.
void ir_copy_results(ir_rewriter *rewriter, const ir_op *op, ir_op *copy);
ir_values ir_mapped_operands(const ir_rewriter *rewriter, const ir_op *op);
ir_access ir_mapped_access(const ir_rewriter *rewriter, const ir_op *op);

// Visits the ops from `first` up to `end`, which may be NULL, or until the new block is terminated.
void ir_rewrite_ops(ir_rewriter *rewriter, const ir_op *first, const ir_op *end);
// Copies `op` itself, and visits the ops of its regions.
void ir_copy_op(ir_rewriter *rewriter, const ir_op *op);
// The same with other operands.
void ir_fold_op_with(ir_rewriter *rewriter, const ir_op *op, const ir_values *operands);
// The same without folding.
ir_op *ir_copy_op_with(ir_rewriter *rewriter, const ir_op *op, const ir_values *operands);
// Copies a value, and the pure ops that it needs, before their turn.
ir_value *ir_copy_early(ir_rewriter *rewriter, const ir_value *old);
// Copies a `for` or `loop` in two steps, so that a pass can remap its arguments in between. The
// arguments take their types from `operands`.
ir_op *ir_begin_loop(ir_rewriter *rewriter, const ir_op *op, const ir_values *operands);
void ir_finish_loop(ir_rewriter *rewriter, const ir_op *op, ir_op *copy);
// Puts the ops of a region of `op` in its place, and gives `op` the operands of the region's last
// op as results. The region's arguments must be mapped. Nothing else in it may target `op`.
void ir_inline_region(ir_rewriter *rewriter, const ir_op *op, const ir_block *region);
// True when only the last op of a loop's body continues or breaks it.
bool ir_has_one_exit(const ir_op *loop);

// Removes unused ops, results and carried values, in place.
void ir_remove_dead_code(ir_function *function);

#endif

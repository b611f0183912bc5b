// Conditions as lists of guards that must all hold, and proofs about them.
#ifndef IR_ANALYSIS_GUARDS_H
#define IR_ANALYSIS_GUARDS_H

#include "ir/analysis/linear.h"

typedef struct {
    ir_value *opaque; // a bool that is no inequality; when NULL, the guard is `slack >= 0`
    bool is_negated;  // `opaque` must be false
    unsigned axes;    // those that it varies over
    linear slack;
} guard;

typedef VECTOR(guard) guard_list;

// analysis/guards.c. Adds guards that all hold exactly where `condition` equals `truth`.
void guards_collect(arena *memory, ir_value *condition, bool truth, guard_list *guards);
// Gives a bool scalar, or a tile of `rank` axes.
typedef ir_value *guard_builder(ir_builder *builder, const guard *guard, int rank);
// In a form that guards_collect reads back as the same guard.
guard_builder guard_build;
ir_value *guards_build(ir_builder *builder, const guard_list *guards, int rank,
                       guard_builder *build);
// For an affine guard: the slack of its worst lane, a scalar form.
linear guard_least_slack(const guard *guard);
// How many neighbouring lanes along `axis`, up to `most`, always pass or fail together.
int64_t guard_granularity(const guard *guard, int axis, int64_t most);

// analysis/prove.c. True if `form >= 0` in every lane, for code in `block`. False means not proved.
bool prove_nonnegative(const ir_block *block, const linear *form);
// x + margin <= y
bool prove_at_most(const ir_block *block, ir_value *x, int64_t margin, ir_value *y);

#endif

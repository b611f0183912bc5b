// Trips are disjoint when, on some axis, all their accesses stay within a band that moves on by at
// least its own width.
#include "ir/analysis/disjoint.h"

#include "ir/analysis/linear.h"

typedef struct {
    linear moving; // the counter's term, and the atoms from outside the loop
    interval spread;
} band;

static band band_of(const ir_op *loop, ir_value *coordinate) {
    linear form = linear_of(coordinate), rest = linear_constant(form.constant);
    band own = {linear_constant(0), {0, 0}};
    for (int i = 0; i < form.count; i++) {
        const ir_value *atom = form.terms[i].atom;
        bool is_fixed = !form.terms[i].axes && (atom == loop->regions[0]->arguments.items[0] ||
                                                !ir_block_contains(loop->regions[0], atom->block));
        linear_add_term(is_fixed ? &own.moving : &rest, form.terms[i]);
    }
    own.spread = linear_range(&rest);
    return own;
}

static bool is_banded(const ir_op *loop, const ir_op *first, int axis) {
    const ir_argument *tensor = ir_accessed_argument(first);
    band all = band_of(loop, ir_operand(first, IR_ACCESS_FIRST_AXIS + axis));
    IR_EACH_NESTED_OP (op, loop->regions[0]) {
        if (!ir_is_access(op) || alias_set_of(ir_accessed_argument(op)) != alias_set_of(tensor))
            continue;
        if (ir_accessed_argument(op)->rank != tensor->rank)
            return false;
        band own = band_of(loop, ir_operand(op, IR_ACCESS_FIRST_AXIS + axis));
        linear drift = linear_difference(&own.moving, &all.moving, 0);
        if (!linear_is_zero(&drift))
            return false;
        all.spread.low = own.spread.low < all.spread.low ? own.spread.low : all.spread.low;
        all.spread.high = own.spread.high > all.spread.high ? own.spread.high : all.spread.high;
    }
    __int128 advance =
        (__int128)linear_coefficient(&all.moving, loop->regions[0]->arguments.items[0]) *
        value_range(ir_operand(loop, 2)).low;
    return interval_fits(all.spread, SCALAR_I64) && value_range(ir_operand(loop, 2)).low > 0 &&
           (__int128)all.spread.high - all.spread.low < (advance < 0 ? -advance : advance);
}

uint64_t disjoint_alias_sets(const ir_op *loop) {
    uint64_t seen = 0, disjoint = 0;
    IR_EACH_NESTED_OP (op, loop->regions[0]) {
        if (op->attributes.ordering > IR_RELAXED)
            return 0;
        if (op->code != IR_WRITE && op->code != IR_UPDATE)
            continue;
        uint64_t set = alias_set_of(ir_accessed_argument(op));
        for (int axis = 0; axis < ir_accessed_argument(op)->rank && !(seen & set); axis++)
            disjoint |= is_banded(loop, op, axis) ? set : 0;
        seen |= set;
    }
    return disjoint;
}

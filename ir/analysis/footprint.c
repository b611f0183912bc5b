// Sums up accesses by their alias sets.
#include "ir/analysis/footprint.h"

footprint footprint_of_both(footprint x, footprint y) {
    bool has_fence = x.has_fence || y.has_fence;
    bool conflicts =
        x.written & y.accessed || x.accessed & y.written || (has_fence && x.accessed && y.accessed);
    return (footprint){x.accessed | y.accessed, x.written | y.written, has_fence,
                       x.is_ordered || y.is_ordered || conflicts};
}

footprint footprint_of(const ir_block *block) {
    footprint all = {0};
    IR_EACH_NESTED_OP (op, block) {
        if (!ir_has_trait(op, IR_READS | IR_WRITES))
            continue;
        uint64_t sets = op->attributes.alias_sets;
        all =
            footprint_of_both(all, (footprint){.accessed = sets,
                                               .written = ir_has_trait(op, IR_WRITES) ? sets : 0,
                                               .has_fence = op->attributes.ordering > IR_RELAXED});
    }
    return all;
}

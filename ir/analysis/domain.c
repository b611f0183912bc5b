// Matches the tiles of a kernel's stores with its grid and its loops.
#include "ir/analysis/domain.h"

// How many values a block's index or a loop's counter takes, from 0; NULL for anything else.
static ir_value *trip_count(const ir_value *atom) {
    const ir_op *loop = atom->op ? NULL : atom->block->owner;
    if (ir_defined_by(atom, IR_BLOCK))
        return ir_operand(atom->op, 0);
    bool counts = loop && loop->code == IR_FOR && ir_equals(ir_operand(loop, 0), 0) &&
                  ir_equals(ir_operand(loop, 2), 1);
    return counts ? ir_operand(loop, 1) : NULL;
}

// Tiles of `length` lanes, one a trip, cover the extent with none to spare.
static bool covers(const ir_block *block, ir_value *trips, int64_t length, ir_value *extent) {
    linear count = linear_of(trips), wanted = linear_of(extent), spare = linear_constant(0);
    linear_add(&spare, &count, length);
    linear_add(&spare, &wanted, -1);
    return prove_nonnegative(block, &spare);
}

static bool visits_each_element_once(kernel_domain *domain) {
    const access_pattern *pattern = &domain->pattern;
    const ir_block *block = domain->store->block;
    const ir_op *grid = ir_kernel_grid(block->function);
    int dimensions = 0;
    VECTOR_EACH (count, grid->operands)
        dimensions += !ir_equals(*count, 1);
    for (const ir_block *inner = block; inner->owner; inner = ir_parent_block(inner))
        dimensions++;
    for (int axis = 0; axis < pattern->rank; axis++) {
        const linear *start = &pattern->axes[axis].start;
        int run_axis = pattern->axes[axis].run_axis;
        int64_t length = run_axis < 0 ? 1 : pattern->access.shape.sizes[run_axis];
        ir_value *extent = ir_tensor_extent(pattern->access.tensor, axis);
        domain->axes[axis].length = length;
        if (linear_is_zero(start) && value_range(extent).high <= length)
            continue;
        ir_value *counter = start->count == 1 && !start->constant ? start->terms[0].atom : NULL;
        ir_value *trips = counter ? trip_count(counter) : NULL;
        if (!trips || start->terms[0].coefficient != length ||
            !covers(block, trips, length, extent))
            return false;
        for (int other = 0; other < axis; other++)
            if (domain->axes[other].counter == counter)
                return false;
        domain->axes[axis].counter = counter;
        dimensions--;
    }
    return dimensions == 0;
}

// Where an axis's run lies among the tile's long axes; -1 when it has none.
static int run_place(const access_pattern *pattern, int axis) {
    int run_axis = pattern->axes[axis].run_axis;
    return run_axis < 0
               ? -1
               : __builtin_popcount(shape_axes(&pattern->access.shape) & ((1U << run_axis) - 1));
}

bool domain_is_own_access(const kernel_domain *domain, const ir_op *op,
                          const access_pattern *pattern) {
    const access_pattern *first = &domain->pattern;
    int8_t places[IR_MAX_RANK];
    if (op->block != domain->store->block || !access_is_box(pattern) ||
        !ir_tensors_have_same_extents(pattern->access.tensor, first->access.tensor) ||
        !ir_shape_match_axes(&pattern->access.shape, &first->access.shape, places))
        return false;
    for (int axis = 0; axis < pattern->rank; axis++) {
        linear drift = linear_difference(&pattern->axes[axis].start, &first->axes[axis].start, 0);
        if (!linear_is_zero(&drift) || run_place(pattern, axis) != run_place(first, axis))
            return false;
    }
    return true;
}

static bool is_plain(const ir_op *op, const ir_op *grid) {
    switch (op->code) {
    case IR_READ:
    case IR_WRITE: return !ir_accessed_argument(op)->packed_bits;
    case IR_FOR: return !op->results.count;
    case IR_TENSOR: return op->id < grid->id;
    case IR_REQUIRE:
    case IR_GRID:
    case IR_CONTINUE:
    case IR_RETURN: return true;
    default: return !op->regions[0] && !ir_has_trait(op, ~IR_LANEWISE);
    }
}

bool domain_find(arena *memory, const ir_function *kernel, kernel_domain *domain) {
    const ir_op *grid = ir_kernel_grid(kernel);
    *domain = (kernel_domain){0};
    IR_EACH_NESTED_OP (op, &kernel->body) {
        if (!is_plain(op, grid))
            return false;
        if (op->code != IR_WRITE)
            continue;
        access_pattern pattern;
        access_analyse_op(memory, op, &pattern);
        if (!domain->store)
            *domain = (kernel_domain){.store = op, .pattern = pattern};
        if (!domain_is_own_access(domain, op, &pattern))
            return false;
    }
    return domain->store && visits_each_element_once(domain);
}

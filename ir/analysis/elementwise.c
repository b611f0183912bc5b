// Recognises element-wise kernels: every element is visited exactly once, by the same lane of every
// access, and no value depends on where its lane is.
#include "ir/analysis/elementwise.h"

#include "ir/analysis/access.h"

typedef enum { POSITIONAL, UNIFORM, PER_ELEMENT } value_kind;

typedef struct {
    arena *memory;
    uint8_t *kinds; // by value id
    const ir_op *first_access;
    access_pattern first;
} recogniser;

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

static bool visits_each_element_once(const recogniser *self) {
    const access_pattern *pattern = &self->first;
    const ir_block *block = self->first_access->block;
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
        if (linear_is_zero(start) && value_range(extent).high <= length)
            continue;
        ir_value *trips =
            start->count == 1 && !start->constant ? trip_count(start->terms[0].atom) : NULL;
        if (!trips || start->terms[0].coefficient != length ||
            !covers(block, trips, length, extent))
            return false;
        for (int other = 0; other < axis; other++)
            if (linear_coefficient(&pattern->axes[other].start, start->terms[0].atom))
                return false;
        dimensions--;
    }
    return dimensions == 0;
}

static bool is_tensor_bound(const access_pattern *pattern, const guard *guard) {
    for (int axis = 0; axis < pattern->rank && !guard->opaque; axis++) {
        linear extent = linear_of(ir_tensor_extent(pattern->access.tensor, axis));
        linear coordinate = linear_of(pattern->access.coordinates[axis]);
        linear slack = linear_difference(&extent, &coordinate, -1);
        slack = linear_difference(&slack, &guard->slack, 0);
        if (linear_is_zero(&slack))
            return true;
    }
    return false;
}

// Where an axis's run lies among the tile's long axes; -1 when it has none.
static int run_place(const access_pattern *pattern, int axis) {
    int run_axis = pattern->axes[axis].run_axis;
    return run_axis < 0
               ? -1
               : __builtin_popcount(shape_axes(&pattern->access.shape) & ((1U << run_axis) - 1));
}

static bool matches_first(recogniser *self, const ir_op *op) {
    access_pattern pattern;
    int8_t places[IR_MAX_RANK];
    access_analyse_op(self->memory, op, &pattern);
    if (!self->first_access) {
        self->first_access = op;
        self->first = pattern;
    }
    const access_pattern *first = &self->first;
    if (op->block != self->first_access->block || ir_accessed_argument(op)->packed_bits ||
        !access_is_box(&pattern) ||
        !ir_tensors_have_same_extents(pattern.access.tensor, first->access.tensor) ||
        pattern.access.tensor->op->id > ir_kernel_grid(op->block->function)->id ||
        !ir_shape_match_axes(&pattern.access.shape, &first->access.shape, places))
        return false;
    for (int axis = 0; axis < pattern.rank; axis++) {
        linear drift = linear_difference(&pattern.axes[axis].start, &first->axes[axis].start, 0);
        if (!linear_is_zero(&drift) || run_place(&pattern, axis) != run_place(first, axis))
            return false;
    }
    VECTOR_EACH (guard, pattern.guards)
        if (!is_tensor_bound(&pattern, guard))
            return false;
    return true;
}

static value_kind kind_of_result(const recogniser *self, const ir_op *op) {
    if (op->code == IR_READ)
        return PER_ELEMENT;
    if (op->code == IR_CONSTANT)
        return op->attributes.data ? POSITIONAL : UNIFORM;
    if (!ir_has_trait(op, IR_LANEWISE) && op->code != IR_RESHAPE && op->code != IR_BROADCAST)
        return POSITIONAL;
    value_kind kind = UNIFORM;
    VECTOR_EACH (operand, op->operands) {
        value_kind own = self->kinds[(*operand)->id];
        if (own == POSITIONAL || (own == PER_ELEMENT && op->code == IR_BROADCAST))
            return POSITIONAL;
        kind = own > kind ? own : kind;
    }
    return kind;
}

static bool accepts(recogniser *self, const ir_op *op) {
    if (op->results.count == 1)
        self->kinds[ir_result(op)->id] = kind_of_result(self, op);
    switch (op->code) {
    case IR_READ: return matches_first(self, op);
    case IR_WRITE:
        return matches_first(self, op) &&
               self->kinds[ir_operand(op, IR_ACCESS_VALUE)->id] != POSITIONAL;
    case IR_FOR: return !op->results.count;
    case IR_TENSOR:
    case IR_REQUIRE:
    case IR_GRID:
    case IR_CONTINUE:
    case IR_RETURN: return true;
    default: return !op->regions[0] && !ir_has_trait(op, ~IR_LANEWISE);
    }
}

ir_value *elementwise_domain(const ir_function *kernel) {
    recogniser self = {.memory = arena_create(NULL)};
    self.kinds = ARENA_ARRAY(self.memory, uint8_t, kernel->value_count);
    VECTOR_EACH (parameter, kernel->body.arguments)
        self.kinds[(*parameter)->id] = UNIFORM;
    bool is_elementwise = true;
    IR_EACH_NESTED_OP (op, &kernel->body)
        is_elementwise = is_elementwise && accepts(&self, op);
    is_elementwise = is_elementwise && self.first_access && visits_each_element_once(&self);
    arena_destroy(self.memory);
    return is_elementwise ? self.first.access.tensor : NULL;
}

// Proves inequalities by eliminating atoms, the latest first, with what their definitions and the
// enclosing conditions say. The search has a fixed budget, so compile time stays linear.
#include "ir/analysis/guards.h"

enum { STEP_BUDGET = 96, MOST_CONTEXT_FACTS = 32 };

typedef struct {
    const ir_block *block;
    arena *memory;    // NULL until the facts are gathered
    guard_list facts; // of the enclosing conditions
    int steps;
} prover;

static bool search(prover *self, linear goal);

static void gather_facts(prover *self) {
    self->memory = arena_create(NULL);
    const ir_block *block = self->block;
    for (; block->owner; block = ir_parent_block(block))
        if (block->owner->code == IR_IF && self->facts.count < MOST_CONTEXT_FACTS)
            guards_collect(self->memory, ir_operand(block->owner, 0),
                           block == block->owner->regions[0], &self->facts);
    for (const ir_op *op = block->first; op && op->code != IR_GRID; op = op->next)
        if (op->code == IR_REQUIRE && self->facts.count < MOST_CONTEXT_FACTS)
            guards_collect(self->memory, ir_operand(op, 0), true, &self->facts);
}

static int64_t magnitude(int64_t x) {
    return x < 0 ? -x : x;
}

// Cancels the goal's last atom with `fact >= 0`, if their signs allow, and proves what is left.
static bool eliminate(prover *self, const linear *goal, const linear *fact) {
    const linear_term *last = &goal->terms[goal->count - 1];
    for (int i = 0; i < fact->count; i++) {
        const linear_term *term = &fact->terms[i];
        if (term->atom != last->atom || term->axes != last->axes ||
            (term->coefficient > 0) != (last->coefficient > 0))
            continue;
        int64_t common = greatest_common_divisor(term->coefficient, last->coefficient);
        int64_t scale = magnitude(term->coefficient) / common;
        // The goal is an integer, so it is enough that it exceeds -1.
        linear rest = linear_constant(scale - 1);
        linear_add(&rest, goal, scale);
        linear_add(&rest, fact, -magnitude(last->coefficient) / common);
        return search(self, rest);
    }
    return false;
}

// Eliminates the last atom with `sign * (scale * atom - bound) + constant >= 0`.
static bool eliminate_with(prover *self, const linear *goal, int64_t scale, ir_value *bound,
                           int64_t constant) {
    linear_term term = goal->terms[goal->count - 1];
    int sign = term.coefficient > 0 ? 1 : -1;
    linear fact = linear_constant(constant), limit = linear_of(bound);
    linear_place(&limit, shape_axes(&term.atom->type->shape), term.axes);
    linear_add(&fact, &limit, -sign);
    term.coefficient = sign * scale;
    linear_add_term(&fact, term);
    linear_tighten(&fact);
    return eliminate(self, goal, &fact);
}

// x / y <= c follows from x < (c + 1) * y, which is linear for a constant c.
static bool bound_quotient(prover *self, const linear *goal, const ir_op *op) {
    if (goal->count > 1 || goal->constant > INT32_MAX || ir_scalar_op(op) == SCALAR_CEIL_DIV ||
        op->code != IR_DIVI)
        return false;
    linear dividend = linear_of(ir_operand(op, 0)), divisor = linear_of(ir_operand(op, 1)),
           slack = linear_constant(-1);
    linear_add(&slack, &divisor, goal->constant / -goal->terms[0].coefficient + 1);
    linear_add(&slack, &dividend, -1);
    return goal->constant >= 0 && search(self, slack);
}

// divisor * quotient lies within divisor - 1 of the dividend, on the side that it rounds to.
static bool eliminate_quotient(prover *self, const linear *goal, const ir_op *op, bool from_below) {
    ir_value *dividend = ir_operand(op, 0);
    bool is_natural = value_range(dividend).low >= 0;
    int64_t divisor;
    if (!is_natural && !op->attributes.is_signed)
        return false;
    if (!ir_is_integer(ir_operand(op, 1), &divisor))
        return !from_below && is_natural && value_range(ir_operand(op, 1)).low >= 0 &&
               (bound_quotient(self, goal, op) || eliminate_with(self, goal, 1, dividend, 0));
    if (divisor <= 0 ||
        (op->code == IR_SHRI && divisor >= scalar_bits(dividend->type->element) - 1))
        return false;
    divisor = op->code == IR_SHRI ? INT64_C(1) << divisor : divisor;
    scalar_op rounding = ir_scalar_op(op);
    bool is_exact_side =
        from_below ? rounding == SCALAR_CEIL_DIV
                   : rounding != SCALAR_CEIL_DIV && (is_natural || rounding != SCALAR_DIV);
    return eliminate_with(self, goal, divisor, dividend, is_exact_side ? 0 : divisor - 1);
}

// The atom is one of two values. If it is the one further in the goal's favour, either will do.
static bool eliminate_choice(prover *self, const linear *goal, ir_value *const *choices,
                             bool either) {
    if (eliminate_with(self, goal, 1, choices[0], 0) == either)
        return either;
    return eliminate_with(self, goal, 1, choices[1], 0);
}

// Each arm of a scalar `?:` is proved with what its condition says.
static bool eliminate_select(prover *self, const linear *goal, const ir_op *op) {
    bool proved = true;
    for (int arm = 1; arm <= 2 && proved; arm++) {
        guard_list outer = self->facts, known = {0};
        if (!goal->terms[goal->count - 1].axes)
            guards_collect(self->memory, ir_operand(op, 0), arm == 1, &known);
        VECTOR_EACH (fact, known)
            VECTOR_PUSH(self->memory, &self->facts, *fact);
        proved = eliminate_with(self, goal, 1, ir_operand(op, arm), 0);
        self->facts = outer;
    }
    return proved;
}

static bool eliminate_by_definition(prover *self, const linear *goal) {
    const linear_term *last = &goal->terms[goal->count - 1];
    bool from_below = last->coefficient > 0;
    const ir_op *op = last->atom->op, *loop = last->atom->block->owner;
    if (!op)
        return loop && loop->code == IR_FOR && last->atom->index == 0 &&
               !loop->attributes.unsigned_compare &&
               eliminate_with(self, goal, 1, ir_operand(loop, !from_below), -!from_below);
    switch (op->code) {
    case IR_ASSUME: return eliminate_with(self, goal, 1, ir_operand(op, 0), 0);
    case IR_BLOCK: return !from_below && eliminate_with(self, goal, 1, ir_operand(op, 0), -1);
    case IR_DIVI:
    case IR_SHRI: return eliminate_quotient(self, goal, op, from_below);
    case IR_REMI:
        return !from_below && value_range(ir_operand(op, 1)).low > 0 &&
               eliminate_with(self, goal, 1, ir_operand(op, 1), -1);
    case IR_SELECT: return eliminate_select(self, goal, op);
    case IR_MINI:
    case IR_MAXI:
        return eliminate_choice(self, goal, op->operands.items,
                                op->attributes.is_signed && from_below == (op->code == IR_MAXI));
    default: return false;
    }
}

// Replaces a term with its worst value.
static void assume_worst(linear *goal, int index) {
    linear alone = linear_constant(0);
    linear_add_term(&alone, goal->terms[index]);
    int64_t worst = linear_range(&alone).low;
    linear_add(goal, &alone, -1);
    linear_add_constant(goal, worst);
    goal->is_lost |= worst == INT64_MIN;
}

static bool search(prover *self, linear goal) {
    while (goal.count && !goal.terms[0].atom && linear_is_affine(&goal))
        assume_worst(&goal, 0);
    if (goal.is_lost || self->steps++ > STEP_BUDGET)
        return false;
    linear_loosen(&goal);
    interval range = linear_range(&goal);
    if (range.low >= 0 || range.high < 0)
        return range.low >= 0;
    if (!self->memory)
        gather_facts(self);
    const ir_value *last = goal.terms[goal.count - 1].atom;
    VECTOR_EACH (fact, self->facts)
        if (!fact->opaque && fact->slack.count &&
            fact->slack.terms[fact->slack.count - 1].atom == last &&
            eliminate(self, &goal, &fact->slack))
            return true;
    if (last && eliminate_by_definition(self, &goal))
        return true;
    assume_worst(&goal, goal.count - 1);
    return search(self, goal);
}

bool prove_nonnegative(const ir_block *block, const linear *form) {
    prover self = {.block = block};
    bool proved = search(&self, *form);
    if (self.memory)
        arena_destroy(self.memory);
    return proved;
}

bool prove_at_most(const ir_block *block, ir_value *x, int64_t margin, ir_value *y) {
    linear small = linear_of(x), large = linear_of(y);
    linear slack = linear_difference(&large, &small, -margin);
    return prove_nonnegative(block, &slack);
}

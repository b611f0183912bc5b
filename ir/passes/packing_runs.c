// Restates an aligned run of packed values, with its guards, as a run of words.
#include "ir/passes/packing.h"

static linear shifted(ir_builder *builder, const linear *form, int64_t divisor, int rank) {
    scalar_type element = interval_fits(linear_range(form), SCALAR_I32) ? SCALAR_I32 : SCALAR_I64;
    return linear_of(ir_binary_with(builder, SCALAR_SHR, linear_build(builder, form, element, rank),
                                    __builtin_ctzll(divisor)));
}

// Rounds down. Multiples of the divisor stay outside the division, so that a guard and the extent
// that it came from end up with the same atom.
static linear quotient(ir_builder *builder, const linear *form, int64_t divisor, int rank) {
    linear whole =
        linear_constant((int64_t)scalar_divide(SCALAR_CEIL_DIV, form->constant, divisor));
    linear rest = linear_constant(form->constant - whole.constant * divisor);
    for (int i = 0; i < form->count; i++) {
        linear_term term = form->terms[i];
        int64_t common = greatest_common_divisor(term.coefficient, divisor);
        if (common < divisor && (!term.atom || value_divisor(term.atom) % (divisor / common))) {
            linear_add_term(&rest, term);
            continue;
        }
        linear alone = linear_constant(0);
        linear_add_term(&alone, (linear_term){term.atom, term.axes, term.length, 1});
        if (common < divisor)
            alone = shifted(builder, &alone, divisor / common, rank);
        linear_add(&whole, &alone, term.coefficient / common);
    }
    rest = shifted(builder, &rest, divisor, rank);
    linear_add(&whole, &rest, 1);
    return whole;
}

ir_value *line_words(ir_builder *builder, ir_value *length, int bits) {
    int fields = IR_WORD_BITS / bits;
    linear form = linear_of(length);
    linear_add_constant(&form, fields - 1);
    form = quotient(builder, &form, fields, 0);
    return linear_build(builder, &form, SCALAR_I64, 0);
}

static void add_words(linear *form, const word_run *run, int64_t coefficient) {
    linear_add_lanes(form, run->axis, run->words.shape.sizes[run->axis], coefficient);
}

static word_cut cut_of(const word_run *run, linear first_lane, bool rises) {
    add_words(&first_lane, run, (rises ? IR_WORD_BITS : -IR_WORD_BITS) / run->bits);
    return (word_cut){first_lane, rises};
}

// Turns a guard on lanes into the guard that some lane of a word passes. False if it has no such
// linear form.
static bool widen_guard(ir_builder *builder, word_run *run, guard *guard) {
    int fields = IR_WORD_BITS / run->bits;
    if (!(guard->axes >> run->axis & 1))
        return true;
    if (guard->opaque)
        return false;
    linear first = guard->slack;
    int64_t step = linear_take_lanes(&first, run->axis);
    if ((step != 1 && step != -1) || linear_axes(&first) >> run->axis & 1)
        return false;
    if (guard_granularity(guard, run->axis, fields) < fields)
        VECTOR_PUSH(builder->block->function->memory, &run->cuts, cut_of(run, first, step > 0));
    linear_add_constant(&first, step > 0 ? fields - 1 : 0);
    guard->slack = quotient(builder, &first, fields, run->words.shape.rank);
    add_words(&guard->slack, run, step);
    guard->axes = linear_axes(&guard->slack);
    return !guard->slack.is_lost;
}

static void build_mask(ir_builder *builder, const packed_access *packed, word_run *run) {
    arena *memory = builder->block->function->memory;
    guard_list lanes = {0}, words = {0};
    guards_collect(memory, packed->access.mask, true, &lanes);
    VECTOR_EACH (guard, lanes) {
        if (widen_guard(builder, run, guard))
            VECTOR_PUSH(memory, &words, *guard);
        else
            run->is_irregular = true;
    }
    if (run->is_irregular)
        access_add_bounds(builder, &run->words, &words);
    run->words.mask = guards_build(builder, &words, run->words.shape.rank, guard_build);
}

// The axis of the tile along which the packed coordinate steps through whole words, or -1.
static int aligned_axis(const packed_access *packed, linear *start) {
    const ir_access *access = &packed->access;
    int fields = IR_WORD_BITS / packed->argument->packed_bits;
    unsigned others = 0;
    for (int axis = 0; axis < packed->argument->rank; axis++) {
        linear coordinate = linear_of(access->coordinates[axis]);
        others |= axis == packed->argument->packed_axis ? 0 : linear_axes(&coordinate);
    }
    for (int axis = 0; axis < access->shape.rank; axis++) {
        *start = linear_of(access->coordinates[packed->argument->packed_axis]);
        if (linear_take_lanes(start, axis) == 1 && access->shape.sizes[axis] >= fields &&
            !((others | linear_axes(start)) >> axis & 1) && linear_divisor(start) % fields == 0)
            return axis;
    }
    return -1;
}

bool run_find(ir_builder *builder, const packed_access *packed, word_run *run) {
    const ir_argument *argument = packed->argument;
    int fields = IR_WORD_BITS / argument->packed_bits, rank = packed->access.shape.rank;
    linear start = linear_constant(0), length = linear_of(packed->length);
    *run = (word_run){packed->access, aligned_axis(packed, &start), .bits = argument->packed_bits};
    if (run->axis < 0)
        return false;
    run->words.value = NULL;
    run->words.shape.sizes[run->axis] /= fields;
    run->line_end = cut_of(run, linear_difference(&length, &start, -1), false);
    bool is_lost = run->line_end.slack.is_lost;
    for (int axis = 0; axis < argument->rank; axis++) {
        linear coordinate = linear_of(packed->access.coordinates[axis]);
        if (axis == argument->packed_axis) {
            coordinate = quotient(builder, &start, fields, rank);
            add_words(&coordinate, run, 1);
        }
        is_lost |= coordinate.is_lost;
        run->words.coordinates[axis] = linear_build(builder, &coordinate, SCALAR_I64, rank);
    }
    build_mask(builder, packed, run);
    return !is_lost;
}

ir_value *run_cut_ones(ir_builder *builder, const word_run *run, const word_cut *cut) {
    int last = IR_WORD_BITS / run->bits - 1;
    linear failing = linear_constant(cut->rises ? 0 : last);
    linear_add(&failing, &cut->slack, -1);
    scalar_type element =
        interval_fits(linear_range(&failing), SCALAR_I32) ? SCALAR_I32 : SCALAR_I64;
    ir_value *count = linear_build(builder, &failing, element, run->words.shape.rank);
    count =
        ir_binary_with(builder, SCALAR_MIN, ir_binary_with(builder, SCALAR_MAX, count, 0), last);
    count = ir_binary_with(builder, SCALAR_MUL, ir_convert(builder, count, SCALAR_I32, true),
                           run->bits);
    return ir_apply(builder, cut->rises ? SCALAR_SHL : SCALAR_SHR, false,
                    ir_integer(builder, SCALAR_I32, -1), count);
}

ir_value *run_ones(ir_builder *builder, const word_run *run) {
    ir_value *ones = ir_integer(builder, SCALAR_I32, -1);
    VECTOR_EACH (cut, run->cuts)
        ones = ir_binary(builder, SCALAR_AND, ones, run_cut_ones(builder, run, cut));
    return ones;
}

bool run_fills_words(const ir_builder *builder, const word_run *run) {
    VECTOR_EACH (cut, run->cuts) {
        linear beyond_end = linear_difference(&cut->slack, &run->line_end.slack, 0);
        if (cut->rises || !prove_nonnegative(builder->block, &beyond_end))
            return false;
    }
    return !run->is_irregular;
}

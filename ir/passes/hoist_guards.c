// Moves a guard to the host when it holds for every block if it holds for the worst one, as with
// `head / (H / G) < G`. The prover cannot see through a division by a run-time value, and one such
// guard would cost a product's loads their TMA. Only the general variant keeps it.
#include "ir/analysis/access.h"
#include "ir/passes/passes.h"

typedef struct {
    pass_context *context;
    map masks; // from an access to the guards that it keeps
} hoister;

static ir_value *extreme_of_form(ir_rewriter *rewriter, const linear *form, bool largest);

static ir_value *extreme_of_atom(ir_rewriter *rewriter, ir_value *atom, bool largest) {
    ir_builder *builder = &rewriter->builder;
    const ir_op *op = atom->op;
    if (value_is_uniform(atom))
        return ir_convert(builder, ir_copy_early(rewriter, atom), SCALAR_I64, true);
    if (ir_defined_by(atom, IR_BLOCK))
        return largest ? ir_binary_with(builder, SCALAR_SUB, ir_mapped_operand(rewriter, op, 0), 1)
                       : ir_integer(builder, SCALAR_I64, 0);
    if (!ir_defined_by(atom, IR_DIVI) || !value_is_uniform(ir_operand(op, 1)) ||
        value_range(ir_operand(op, 0)).low < 0)
        return NULL;
    linear form = linear_of(ir_operand(op, 0));
    ir_value *dividend = extreme_of_form(rewriter, &form, largest);
    ir_value *divisor =
        ir_convert(builder, ir_copy_early(rewriter, ir_operand(op, 1)), SCALAR_I64, true);
    if (!dividend)
        return NULL;
    if (value_range(divisor).low < 0)
        ir_require(builder, ir_binary_with(builder, SCALAR_GE, divisor, 0));
    return ir_binary(builder, ir_scalar_op(op), dividend, divisor);
}

// NULL when the form does not rise or fall steadily with the blocks' indices.
static ir_value *extreme_of_form(ir_rewriter *rewriter, const linear *form, bool largest) {
    ir_builder *builder = &rewriter->builder;
    // Overflow on the host would refuse the launch.
    interval range = linear_range(form);
    ir_value *sum = range.low > -IR_MAX_EXTENT && range.high < IR_MAX_EXTENT
                        ? ir_integer(builder, SCALAR_I64, form->constant)
                        : NULL;
    for (int i = 0; i < form->count && sum; i++) {
        const linear_term *term = &form->terms[i];
        ir_value *own = extreme_of_atom(rewriter, term->atom, largest == (term->coefficient > 0));
        sum = own ? ir_binary(builder, SCALAR_ADD, sum,
                              ir_binary_with(builder, SCALAR_MUL, own, term->coefficient))
                  : NULL;
    }
    return sum;
}

static bool divides_at_run_time(const linear *form) {
    for (int i = 0; i < form->count; i++)
        if (ir_defined_by(form->terms[i].atom, IR_DIVI) &&
            !ir_is_constant(ir_operand(form->terms[i].atom->op, 1), NULL))
            return true;
    return false;
}

static void hoist_from(ir_rewriter *rewriter, const ir_op *access) {
    hoister *self = rewriter->state;
    arena *memory = self->context->memory;
    guard_list guards = {0}, kept = {0};
    guards_collect(memory, ir_operand(access, IR_ACCESS_MASK), true, &guards);
    VECTOR_EACH (guard, guards) {
        bool is_candidate = !guard->opaque && !guard->axes && divides_at_run_time(&guard->slack);
        ir_value *worst = is_candidate ? extreme_of_form(rewriter, &guard->slack, false) : NULL;
        if (worst)
            ir_require(&rewriter->builder, ir_binary_with(&rewriter->builder, SCALAR_GE, worst, 0));
        else
            VECTOR_PUSH(memory, &kept, *guard);
    }
    if (kept.count < guards.count)
        *map_slot(memory, &self->masks, &access->id, sizeof access->id) =
            arena_copy(memory, &kept, sizeof kept);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const hoister *self = rewriter->state;
    if (op->code == IR_GRID)
        IR_EACH_NESTED_OP (access, op->block)
            if (access->code == IR_READ)
                hoist_from(rewriter, access);
    guard_list *kept = map_get(&self->masks, &op->id, sizeof op->id);
    if (!kept)
        return false;
    VECTOR_EACH (guard, *kept) {
        guard->opaque = ir_mapped(rewriter, guard->opaque);
        guard->slack = linear_mapped(rewriter, &guard->slack);
    }
    ir_access access = ir_mapped_access(rewriter, op);
    access.mask = guards_build(&rewriter->builder, kept, access.shape.rank, guard_build);
    return ir_replace(rewriter, op, ir_build_access(&rewriter->builder, IR_READ, &access));
}

ir_function *pass_hoist_guards(const ir_function *kernel, pass_context *context) {
    if (!ir_has_product(&kernel->body))
        return NULL;
    hoister self = {context, {0}};
    return ir_rewrite(kernel, visit, &self);
}

// Picks the form of each access: a tiled view where one fits and pays, else masked pointers.
#include "ir/analysis/disjoint.h"
#include "ir/passes/lower.h"

typedef struct {
    pass_context *context;
    bool has_product;
} planner;

ir_value *lower_memory_op(ir_builder *builder, ir_opcode code, const ir_type *type,
                          ir_value *const *operands, int count, const ir_attributes *attributes) {
    ir_op *op = ir_build_op(builder, code, operands, count, attributes);
    op->attributes.implicit_pad = false;
    ir_value *tile = type ? ir_add_result(op, type) : NULL;
    ir_add_result(op, ir_token_type(ir_builder_context(builder)));
    return tile;
}

// TMA pays when it feeds or drains the tensor cores. Elsewhere plain vector accesses are faster.
static bool wants_tma(const planner *self, const access_pattern *pattern) {
    return self->has_product && !pattern->access.attributes.no_tma &&
           __builtin_popcount(shape_axes(&pattern->access.shape)) > 1;
}

// Where lanes move one by one, or are clipped, tileiras makes more code of a view than of pointers.
static bool moves_whole_vectors(const access_pattern *pattern) {
    return ir_shape_lanes(&pattern->access.shape) >= WIDE_ACCESS_LANES &&
           access_vector_lanes(pattern) > 1;
}

static bool choose_view(ir_rewriter *rewriter, ir_opcode code, const access_pattern *pattern,
                        view_plan *plan) {
    static const ir_type_kind kinds[] = {[IR_LOWER_PARTITION] = IR_TYPE_PARTITION_VIEW,
                                         [IR_LOWER_STRIDED] = IR_TYPE_STRIDED_VIEW,
                                         [IR_LOWER_GATHER] = IR_TYPE_GATHER_VIEW};
    const planner *self = rewriter->state;
    const ir_plan_options *options = self->context->options;
    const ir_builder *builder = &rewriter->builder;
    arena *memory = self->context->memory;
    if (!options->optimization || options->lowering == IR_LOWER_POINTERS)
        return false;
    if (options->lowering)
        return lower_plan_view(builder, memory, code, pattern, kinds[options->lowering], plan);
    if (!wants_tma(self, pattern))
        return moves_whole_vectors(pattern) &&
               lower_plan_view(builder, memory, code, pattern, IR_TYPE_PARTITION_VIEW, plan) &&
               !plan->conditions.count && !plan->is_clipped;
    // Blackwell is the first to gather rows by TMA.
    ir_lowering last =
        options->architecture >= 100 && pattern->rank == 2 ? IR_LOWER_GATHER : IR_LOWER_STRIDED;
    for (ir_lowering form = IR_LOWER_PARTITION; form <= last; form++)
        // A load under an `if` is not pipelined, as masked pointers are.
        if (lower_plan_view(builder, memory, code, pattern, kinds[form], plan))
            return !plan->varies_by_block && (code == IR_WRITE || !plan->conditions.count);
    return false;
}

static void explain(ir_rewriter *rewriter, const ir_op *op, const access_pattern *pattern,
                    const view_plan *view) {
    static const char *const forms[] = {[IR_TYPE_PARTITION_VIEW] = "a partition view",
                                        [IR_TYPE_STRIDED_VIEW] = "a strided view",
                                        [IR_TYPE_GATHER_VIEW] = "a gather view"};
    const planner *self = rewriter->state;
    const ir_value *tensor = pattern->access.tensor;
    bool is_bulk = view && wants_tma(self, pattern);
    int64_t lanes = op->code == IR_UPDATE ? 1
                    : is_bulk             ? access_aligned_lanes(pattern)
                                          : access_vector_lanes(pattern);
    const char *limit = "";
    if (lanes * scalar_bytes(tensor->type->element) < VECTOR_BYTES && op->code != IR_UPDATE &&
        ir_shape_lanes(&pattern->access.shape) >= WIDE_ACCESS_LANES)
        limit = access_contiguous_axis(pattern) < 0 ? " (its lanes are not known to be neighbours)"
                : lanes < access_aligned_lanes(pattern) ? " (a guard may end inside a vector)"
                                                        : " (its start is not known to be aligned)";
    pass_remark(self->context, &rewriter->builder, "%s %s: %s, %s, %d bytes at a time%s",
                op->code == IR_READ    ? "load of"
                : op->code == IR_WRITE ? "store to"
                                       : "atomic on",
                ir_tensor_argument(tensor)->name, view ? forms[view->kind] : "pointers",
                pattern->guards.count ? "guarded" : "no guard",
                (int)lanes * scalar_bytes(tensor->type->element), limit);
}

static void lower_access(ir_rewriter *rewriter, const ir_op *op) {
    const planner *self = rewriter->state;
    const ir_hints *hints = &rewriter->from->hints;
    ir_access access = ir_mapped_access(rewriter, op);
    access.attributes.alias_sets = alias_set_of(ir_accessed_argument(op));
    access.attributes.no_tma |= hints->no_tma;
    if (op->code != IR_UPDATE && !access.attributes.latency)
        access.attributes.latency = hints->latency;
    access_pattern pattern;
    view_plan view;
    access_analyse(self->context->memory, &access, &pattern);
    bool has_view = choose_view(rewriter, op->code, &pattern, &view);
    pattern.access.attributes.no_tma = !wants_tma(self, &pattern);
    explain(rewriter, op, &pattern, has_view ? &view : NULL);
    ir_value *tile = has_view ? lower_to_view(&rewriter->builder, op->code, &pattern, &view)
                              : lower_to_pointers(&rewriter->builder, op->code, &pattern,
                                                  !self->context->options->optimization);
    ir_replace(rewriter, op, tile);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    if (ir_is_access(op))
        lower_access(rewriter, op);
    return ir_is_access(op);
}

ir_function *pass_lower_accesses(const ir_function *kernel, pass_context *context) {
    return ir_rewrite(kernel, visit, &(planner){context, ir_has_product(&kernel->body)});
}

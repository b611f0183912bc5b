// Builds the variants that choose on the host which copying kernels run.
#include "ir/variants/staging.h"

#include "ir/analysis/access.h"
#include "ir/passes/parts.h"
#include "ir/variants/copier.h"
#include "ir/variants/traffic.h"

// A cache line, so that no box of TMA's straddles more than it must.
enum { ROW_ALIGNMENT_BYTES = 128 };

static const char *staged_name(const variant_maker *maker, const char *target) {
    return arena_format(maker->memory, "staged_%s", target);
}

typedef struct {
    variant_maker *maker;
    ir_variant *variant;
    ir_rewriter header;       // with the caller's own arguments
    ir_values tested, passed; // the arguments after staging; the tests come before any scratch
} stager;

// Launches whichever copier suits the factor's layout, and tests that one does.
static void add_copies(stager *self, const ir_argument *factor, ir_values *arguments,
                       ir_value *is_needed) {
    variant_maker *maker = self->maker;
    ir_value *scratch = arguments->items[0];
    for (int is_transposed = 0; is_transposed < 2; is_transposed++) {
        ir_lowered *copier = copier_for(maker, factor, is_transposed);
        arguments->items[0] = self->tested.items[factor->index];
        ir_rewriter header = variant_bind(maker, copier->kernel, arguments);
        ir_value *runs =
            ir_binary(&maker->host, SCALAR_AND, variant_facts_hold(&header, &copier->facts),
                      variant_has_small_grid(&header));
        runs = ir_binary(&maker->host, SCALAR_AND, is_needed, runs);
        is_needed = ir_binary(&maker->host, SCALAR_XOR, is_needed, runs);
        ir_map(&header, copier->kernel->body.arguments.items[0], scratch);
        variant_add_launch(maker, self->variant, &header, copier,
                           arena_format(maker->memory, "%s_%s%s",
                                        factor->holds_parts ? "split" : "stage", factor->name,
                                        is_transposed ? "_transposed" : ""),
                           runs);
    }
    VECTOR_PUSH(maker->memory, &self->variant->tests, ir_not(&maker->host, is_needed));
}

static void stage_factor(stager *self, const tensor_usage *usage, tensor_layout layout) {
    variant_maker *maker = self->maker;
    ir_builder *host = &maker->host;
    const ir_argument *factor = ir_tensor_argument(usage->tensor);
    int rank = factor->rank, first_stride = ir_parameter_index(maker->kernel->signature,
                                                               IR_PARAMETER_STRIDES, factor->index);
    int64_t unit_bytes = scalar_bytes(factor->holds_parts ? SCALAR_BF16 : factor->element),
            element_bytes = unit_bytes * (factor->holds_parts ? PART_COUNT : 1),
            line = ROW_ALIGNMENT_BYTES / unit_bytes;
    ir_facts aligned = {0};
    layout_add_facts(maker->memory, &aligned, usage, layout);
    ir_value *is_needed = factor->holds_parts
                              ? ir_bool(host, true)
                              : ir_not(host, variant_facts_hold(&self->header, &aligned));

    // The copier's parameters: two pointers, the extents and the padded width, and both strides.
    ir_value *values[3 * IR_MAX_TENSOR_RANK + 4], **extents = values + 2,
                                                  **strides = extents + rank + 1;
    ir_value *source = values[1] = maker->arguments.items[factor->index];
    ir_value *scratch = values[0] = ir_add_argument(host->block, source->type);
    ir_value *elements = ir_integer(host, SCALAR_I64, 1);
    for (int axis = rank - 1; axis >= 0; axis--) {
        ir_value *extent = ir_mapped(&self->header, ir_tensor_extent(usage->tensor, axis));
        extents[axis] = ir_convert(host, extent, SCALAR_I32, true);
        strides[axis] = elements;
        strides[rank + axis] = maker->arguments.items[first_stride + axis];
        self->tested.items[first_stride + axis] = self->passed.items[first_stride + axis] =
            ir_select(host, is_needed, strides[axis], strides[rank + axis]);
        if (axis == rank - 1) {
            extent = ir_binary_with(host, SCALAR_AND,
                                    ir_binary_with(host, SCALAR_ADD, extent, line - 1), -line);
            extents[rank] = ir_convert(host, extent, SCALAR_I32, true);
        }
        elements = ir_binary(host, SCALAR_MUL, elements, extent);
    }
    strides[2 * (ptrdiff_t)rank] = ir_parameter(maker->plan->host, IR_PARAMETER_SM_COUNT, 0);
    ir_value *zero = ir_integer(host, SCALAR_I64, 0);
    ir_value *bytes =
        ir_select(host, is_needed, ir_binary_with(host, SCALAR_MUL, elements, element_bytes), zero);
    VECTOR_PUSH(maker->memory, &self->variant->scratch, (ir_scratch){scratch, bytes});
    self->tested.items[factor->index] = ir_build(host, IR_INT_TO_PTR, source->type, &zero, 1, NULL);
    self->passed.items[factor->index] = ir_select(host, is_needed, scratch, source);
    add_copies(self, factor, &(ir_values){values, 3 * rank + 4, 0}, is_needed);
}

// A factor that the kernel may also write, under any name, must be read where it is.
static bool can_stage(const variant_maker *maker) {
    const ir_signature *signature = maker->kernel->signature;
    bool has_factor = false;
    VECTOR_EACH (factor, signature->arguments) {
        if (!maker->usages[factor->index].is_boxed_factor)
            continue;
        has_factor = true;
        if (ir_may_be_written(signature, factor))
            return false;
    }
    VECTOR_EACH (extent, signature->extents)
        has_factor &= !extent->is_wide;
    return has_factor;
}

static ir_values copy_arguments(const variant_maker *maker) {
    int count = maker->arguments.count;
    return (ir_values){
        arena_copy(maker->memory, maker->arguments.items, count * sizeof(ir_value *)), count,
        count};
}

// `usages` are those of the kernel that `code` is lowered from.
static void add_staged(variant_maker *maker, ir_variant *variant, ir_lowered *code,
                       const char *suffix, const tensor_usage *usages, tensor_layout layout) {
    stager self = {maker, variant, variant_bind(maker, code->kernel, &maker->arguments),
                   copy_arguments(maker), copy_arguments(maker)};
    for (int i = 0; i < variant_argument_count(maker); i++)
        if (usages[i].tensor && usages[i].is_boxed_factor)
            stage_factor(&self, &usages[i], layout);
    ir_rewriter header = variant_bind(maker, code->kernel, &self.tested);
    variant_add_tests(variant, &header, code);
    header = variant_bind(maker, code->kernel, &self.passed);
    variant_add_launch(maker, variant, &header, code, suffix, NULL);
}

void staging_add_variant(variant_maker *maker, ir_lowered *code, const char *target,
                         tensor_layout layout) {
    const char *name = staged_name(maker, target);
    if (!layout.may_end_ragged || !can_stage(maker) || !variant_is_wanted(maker, name))
        return;
    ir_variant *variant =
        variant_add(maker, name,
                    arena_format(maker->memory,
                                 "as %s, after copying each misaligned factor to "
                                 "scratch, if the product is large enough to gain",
                                 target));
    variant_add_gain_test(maker, variant, traffic_outweighs_general_loads(maker));
    add_staged(maker, variant, code, target, maker->usages, layout);
}

static bool may_hold_parts(const tensor_usage *usage) {
    return usage->is_boxed_factor && ir_tensor_argument(usage->tensor)->element == SCALAR_F32 &&
           ir_tensor_argument(usage->tensor)->rank < IR_MAX_TENSOR_RANK;
}

static bool mark_parts(ir_rewriter *rewriter, const ir_op *op) {
    const tensor_usage *usages = rewriter->state;
    const ir_argument *argument = op->code == IR_TENSOR ? op->attributes.tensor : NULL;
    if (!argument || !may_hold_parts(&usages[argument->index]))
        return false;
    ir_argument *marked = arena_copy(rewriter->from->context->memory, argument, sizeof *marked);
    marked->holds_parts = true;
    ir_values operands = ir_mapped_operands(rewriter, op);
    return ir_replace(rewriter, op,
                      ir_tensor(&rewriter->builder, marked, operands.items[0], operands.items + 1,
                                operands.items + 1 + marked->rank));
}

// `marker` has made `kernel` of the maker's. `staged` says which factors it marked.
static void add_parts(variant_maker *maker, ir_variant *variant, const ir_function *kernel,
                      const ir_rewriter *marker, const char *target, tensor_layout layout) {
    const tensor_usage *staged = marker->state;
    ir_lowered *code = ARENA_NEW(maker->memory, ir_lowered);
    code->kernel = kernel;
    tensor_usage *usages =
        arena_copy(maker->memory, staged, variant_argument_count(maker) * sizeof *staged);
    for (int i = 0; i < variant_argument_count(maker); i++) {
        usages[i].tensor = ir_mapped(marker, usages[i].tensor);
        tensor_layout in_place = {.alignment = maker->usages[i].is_boxed_factor ? WORD_BYTES : 0};
        if (usages[i].tensor)
            layout_add_facts(maker->memory, &code->facts, &usages[i],
                             usages[i].is_boxed_factor ? layout : in_place);
    }
    add_staged(maker, variant, code, target, usages, layout);
}

ir_variant *staging_add_parts(variant_maker *maker, const char *target, tensor_layout layout,
                              int only) {
    int count = variant_argument_count(maker);
    tensor_usage *staged = arena_copy(maker->memory, maker->usages, count * sizeof *staged);
    bool has_f32_factor = false;
    for (int i = 0; i < count; i++) {
        staged[i].is_boxed_factor &= only < 0 || i == only;
        has_f32_factor |= may_hold_parts(&staged[i]);
    }
    const char *name = staged_name(maker, target);
    if (!has_f32_factor || !layout.may_end_ragged || !can_stage(maker) ||
        !variant_is_wanted(maker, name))
        return NULL;
    ir_rewriter marker = ir_rewrite_begin(maker->kernel, mark_parts, staged);
    ir_function *kernel = ir_rewrite_finish(&marker);
    ir_variant *variant = NULL;
    if (parts_are_multiplied(kernel, only < 0 ? 2 : 1)) {
        variant = variant_add(
            maker, name,
            arena_format(maker->memory,
                         "rows are contiguous, after cutting %s into parts in scratch, if the "
                         "product is large enough to gain",
                         only < 0 ? "the f32 factors"
                                  : kernel->signature->arguments.items[only].name));
        variant_add_gain_test(maker, variant, traffic_outweighs_splitting(maker, only));
        add_parts(maker, variant, kernel, &marker, target, layout);
    }
    ir_function_destroy(kernel);
    return variant;
}

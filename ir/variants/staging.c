// Builds the copying kernels, and the variant that chooses on the host which of them run.
#include "ir/variants/staging.h"

#include "ir/analysis/access.h"
#include "ir/passes/grid.h"
#include "ir/variants/box.h"

enum {
    ROW_ALIGNMENT_BYTES = 128, // a cache line, so that no box of TMA's straddles more than it must
    COPY_TILE_BYTES = 4096,
    // A launch costs more than the general variant's slow accesses, unless each block moves this
    // many bytes, or all of them move the second amount.
    LEAST_BYTES_A_BLOCK = 1 << 15,
    LEAST_BYTES_MOVED = 1 << 20,
    SECTOR_BYTES = 32, // what it costs there to store one element
};

// copy(to[..., width], from[..., columns]), which fills the rest of each row with zeros.
static ir_function *create_copier(ir_context *context, const ir_argument *factor,
                                  bool is_transposed) {
    ir_signature *signature = ARENA_NEW(context->memory, ir_signature);
    int rank = factor->rank;
    for (int i = 0; i < 2; i++)
        VECTOR_PUSH(context->memory, &signature->arguments,
                    (ir_argument){.name = i ? factor->name : "scratch",
                                  .index = i,
                                  .element = factor->element,
                                  .rank = rank,
                                  .is_writable = !i,
                                  .alias_class = i});
    for (int i = 0; i <= rank; i++)
        VECTOR_PUSH(context->memory, &signature->extents, (ir_extent){.name = "extent"});
    ir_function *kernel = ir_kernel_create(context, "copy", signature);
    ir_builder builder = {&kernel->body, NULL};
    ir_value *tensors[2], *extents[IR_MAX_TENSOR_RANK];
    for (int i = 0; i < 2; i++) {
        for (int axis = 0; axis < rank; axis++)
            extents[axis] = ir_convert(
                &builder,
                ir_parameter(kernel, IR_PARAMETER_EXTENT, axis + (!i && axis == rank - 1)),
                SCALAR_I64, true);
        tensors[i] = ir_tensor(&builder, &signature->arguments.items[i],
                               ir_parameter(kernel, IR_PARAMETER_ARGUMENT, i), extents,
                               kernel->body.arguments.items +
                                   ir_parameter_index(signature, IR_PARAMETER_STRIDES, i));
    }
    int64_t rows = is_transposed ? 32 : 8;
    ir_shape tile =
        box_matrix_tile(rank, rows, COPY_TILE_BYTES / scalar_bytes(factor->element) / rows);
    ir_access to = box_of_block(&builder, tensors[0], &tile),
              from = box_in_tensor(&builder, to, tensors[1]);
    from.value = ir_integer(&builder, factor->element, 0);
    to.value = ir_build_access(&builder, IR_READ, &from);
    ir_build_access(&builder, IR_WRITE, &to);
    ir_build_op(&builder, IR_RETURN, NULL, 0, NULL);
    return kernel;
}

// Factors of one element type and rank share their copiers.
static ir_lowered *find_copier(variant_maker *maker, const ir_argument *factor,
                               bool is_transposed) {
    int key[] = {(int)factor->element, factor->rank, is_transposed};
    void **slot = map_slot(maker->memory, &maker->copiers, key, sizeof key);
    if (!*slot) {
        ir_lowered *copier = *slot = ARENA_NEW(maker->memory, ir_lowered);
        copier->kernel = create_copier(maker->kernel->context, factor, is_transposed);
        const tensor_usage *usages = usage_analyse(maker->memory, copier->kernel);
        layout_add_facts(maker->memory, &copier->facts, &usages[0],
                         (tensor_layout){.alignment = VECTOR_BYTES});
        layout_add_facts(maker->memory, &copier->facts, &usages[1],
                         (tensor_layout){.is_transposed = is_transposed});
    }
    return *slot;
}

static ir_value *facts_hold(ir_rewriter *header, const ir_facts *facts) {
    ir_values tests = {0};
    VECTOR_EACH (fact, *facts)
        facts_add_tests(header, fact, &tests);
    ir_value *all = ir_bool(&header->builder, true);
    VECTOR_EACH (test, tests)
        all = ir_binary(&header->builder, SCALAR_AND, all, *test);
    return all;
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
        ir_lowered *copier = find_copier(maker, factor, is_transposed);
        arguments->items[0] = self->tested.items[factor->index];
        ir_rewriter header = variant_bind(maker, copier->kernel, arguments);
        ir_value *runs = ir_binary(&maker->host, SCALAR_AND, facts_hold(&header, &copier->facts),
                                   variant_has_small_grid(&header));
        runs = ir_binary(&maker->host, SCALAR_AND, is_needed, runs);
        is_needed = ir_binary(&maker->host, SCALAR_XOR, is_needed, runs);
        ir_map(&header, copier->kernel->body.arguments.items[0], scratch);
        variant_add_launch(maker, self->variant, &header, copier,
                           arena_format(maker->memory, "stage_%s%s", factor->name,
                                        is_transposed ? "_transposed" : ""),
                           runs);
    }
    VECTOR_PUSH(maker->memory, &self->variant->tests, ir_not(&maker->host, is_needed));
}

// Each block along a grid axis that a factor's coordinates ignore reads all of it again.
static ir_value *count_bytes_moved(stager *self, const tensor_usage *usage,
                                   const ir_values *counts) {
    ir_builder *host = &self->maker->host;
    const ir_argument *argument = ir_tensor_argument(usage->tensor);
    ir_value *bytes = ir_integer(
        host, SCALAR_I64, argument->is_writable ? SECTOR_BYTES : scalar_bytes(argument->element));
    for (int axis = 0; axis < argument->rank; axis++)
        bytes = ir_binary(host, SCALAR_MUL, bytes,
                          ir_mapped(&self->header, ir_tensor_extent(usage->tensor, axis)));
    for (int axis = 0; axis < counts->count && usage->is_boxed_factor; axis++)
        if (!(usage->grid_axes >> axis & 1))
            bytes = ir_binary(host, SCALAR_MUL, bytes, counts->items[axis]);
    return bytes;
}

static ir_value *is_large_enough(stager *self) {
    variant_maker *maker = self->maker;
    ir_builder *host = &maker->host;
    ir_values counts = ir_mapped_operands(&self->header, ir_kernel_grid(maker->kernel));
    ir_value *bytes = ir_integer(host, SCALAR_I64, 0);
    VECTOR_EACH (argument, maker->kernel->signature->arguments) {
        const tensor_usage *usage = &maker->usages[argument->index];
        if (usage->is_boxed_factor || argument->is_writable)
            bytes = ir_binary(host, SCALAR_ADD, bytes, count_bytes_moved(self, usage, &counts));
    }
    ir_value *least =
        ir_binary_with(host, SCALAR_MUL, grid_block_count(host, &counts), LEAST_BYTES_A_BLOCK);
    return ir_binary(host, SCALAR_GE, bytes,
                     ir_binary_with(host, SCALAR_MIN, least, LEAST_BYTES_MOVED));
}

static void stage_factor(stager *self, const tensor_usage *usage, tensor_layout layout) {
    variant_maker *maker = self->maker;
    ir_builder *host = &maker->host;
    const ir_argument *factor = ir_tensor_argument(usage->tensor);
    int rank = factor->rank, first_stride = ir_parameter_index(maker->kernel->signature,
                                                               IR_PARAMETER_STRIDES, factor->index);
    int64_t element_bytes = scalar_bytes(factor->element),
            line = ROW_ALIGNMENT_BYTES / element_bytes;
    ir_facts aligned = {0};
    layout_add_facts(maker->memory, &aligned, usage, layout);
    ir_value *is_needed = ir_not(host, facts_hold(&self->header, &aligned));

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

void staging_add_variant(variant_maker *maker, ir_lowered *code, const char *target,
                         tensor_layout layout) {
    const char *name = arena_format(maker->memory, "staged_%s", target);
    if (!layout.may_end_ragged || !can_stage(maker) || !variant_is_wanted(maker, name))
        return;
    stager self = {.maker = maker, .header = variant_bind(maker, maker->kernel, &maker->arguments)};
    self.variant = variant_add(maker, name,
                               arena_format(maker->memory,
                                            "as %s, after copying each misaligned factor to "
                                            "scratch, if the product is large enough to gain",
                                            target));
    // Forcing the variant, as tests do, stages products of any size.
    if (!maker->options->variant)
        VECTOR_PUSH(maker->memory, &self.variant->tests, is_large_enough(&self));
    VECTOR_EACH (argument, maker->arguments) {
        VECTOR_PUSH(maker->memory, &self.tested, *argument);
        VECTOR_PUSH(maker->memory, &self.passed, *argument);
    }
    VECTOR_EACH (argument, maker->kernel->signature->arguments)
        if (maker->usages[argument->index].is_boxed_factor)
            stage_factor(&self, &maker->usages[argument->index], layout);
    ir_rewriter header = variant_bind(maker, maker->kernel, &self.tested);
    variant_add_tests(self.variant, &header, code);
    header = variant_bind(maker, maker->kernel, &self.passed);
    variant_add_launch(maker, self.variant, &header, code, target, NULL);
}

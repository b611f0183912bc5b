// The ladder of variants. Facts about each tensor would multiply, so only a few layouts that real
// calls have get code of their own.
#include "ir/plan.h"

#include "ir/analysis/access.h"
#include "ir/elementwise.h"
#include "ir/staging.h"

// Each has variants of its own. Any others are staged.
enum { MOST_TRANSPOSED_FACTORS = 2 };

static int argument_count(const variant_maker *maker) {
    return maker->kernel->signature->arguments.count;
}

static ir_lowered *describe(variant_maker *maker, tensor_layout factors, int transposed,
                            tensor_layout others) {
    ir_lowered *lowered = ARENA_NEW(maker->memory, ir_lowered);
    lowered->kernel = maker->kernel;
    for (int i = 0; i < argument_count(maker); i++) {
        const tensor_usage *usage = &maker->usages[i];
        factors.is_transposed = i == transposed;
        if (usage->tensor)
            layout_add_facts(maker->memory, &lowered->facts, usage,
                             usage->is_boxed_factor ? factors : others);
    }
    return lowered;
}

static void add_direct(variant_maker *maker, ir_lowered *lowered, const char *name,
                       const char *condition) {
    if (!lowered->is_general && !variant_is_wanted(maker, name))
        return;
    ir_variant *variant = variant_add(maker, name, condition);
    ir_rewriter header = variant_bind(maker, lowered->kernel, &maker->arguments);
    if (!lowered->is_general)
        variant_add_tests(variant, &header, lowered);
    variant_add_launch(maker, variant, &header, lowered, lowered->is_general ? NULL : name, NULL);
}

static ir_lowered *describe_aligned(variant_maker *maker, int64_t alignment) {
    tensor_layout layout = {.alignment = alignment};
    return describe(maker, layout, -1, layout);
}

// Rows may start anywhere, but all tensors of one shape agree on where, so one skew aligns them.
static void add_windows(variant_maker *maker) {
    ir_lowered *lowered = describe_aligned(maker, 1);
    for (int i = 0; i < argument_count(maker); i++)
        if (maker->usages[i].run_bytes == VECTOR_BYTES)
            facts_divide(maker->memory, &lowered->facts, ir_tensor_pointer(maker->usages[i].tensor),
                         VECTOR_BYTES);
    layout_equate_strides(maker->memory, &lowered->facts, maker->usages, argument_count(maker));
    add_direct(maker, lowered, "windows",
               "tensors are aligned to 16 bytes, and those of one shape have the same strides");
}

static bool has_wide_matrix(const variant_maker *maker) {
    for (int i = 0; i < argument_count(maker); i++)
        if (maker->usages[i].run_bytes && ir_tensor_argument(maker->usages[i].tensor)->rank > 1)
            return true;
    return false;
}

// Adds a variant that runs another kernel with the same parameters, and takes that kernel over.
static void add_rebuilt(variant_maker *maker, ir_function *kernel, tensor_layout inputs,
                        const char *name, const char *condition) {
    ir_lowered lowered = {.kernel = kernel};
    const tensor_usage *usages = usage_analyse(kernel->memory, kernel);
    VECTOR_EACH (argument, kernel->signature->arguments)
        if (usages[argument->index].has_run)
            layout_add_facts(maker->memory, &lowered.facts, &usages[argument->index],
                             argument->is_writable ? (tensor_layout){.alignment = inputs.alignment}
                                                   : inputs);
    add_direct(maker, &lowered, name, condition);
    ir_function_destroy(kernel);
}

static void add_elementwise(variant_maker *maker) {
    ir_function *kernel = ir_without_skew(maker->kernel, maker->options);
    const ir_value *domain = elementwise_domain(kernel);
    if (domain && ir_tensor_argument(domain)->rank > 1) {
        add_rebuilt(maker, elementwise_flatten(kernel, domain),
                    (tensor_layout){.alignment = VECTOR_BYTES}, "flat",
                    "tensors are dense, alike, and aligned to 16 bytes");
        add_rebuilt(maker, elementwise_square(kernel, domain),
                    (tensor_layout){.is_transposed = true}, "transposed",
                    "the inputs' columns and the outputs' rows are contiguous");
    }
    ir_function_destroy(kernel);
}

static void add_streaming_ladder(variant_maker *maker) {
    if (has_wide_matrix(maker))
        add_elementwise(maker);
    ir_lowered *previous = describe_aligned(maker, VECTOR_BYTES);
    add_direct(maker, previous, "aligned", "rows are contiguous, and start and end on 16 bytes");
    bool has_windows = has_wide_matrix(maker) && ir_block_has(&maker->kernel->body, IR_SKEW);
    if (has_windows)
        add_windows(maker);
    const ir_lowered *unaligned = describe_aligned(maker, 1);
    for (int bytes = VECTOR_BYTES / 2; bytes >= 4 && has_wide_matrix(maker) && !has_windows;
         bytes /= 2) {
        ir_lowered *weaker = describe_aligned(maker, bytes);
        if (!facts_equal(&weaker->facts, &previous->facts) &&
            !facts_equal(&weaker->facts, &unaligned->facts))
            add_direct(maker, weaker, arena_format(maker->memory, "aligned%d", bytes),
                       arena_format(maker->memory,
                                    "rows are contiguous, and start and end on %d bytes", bytes));
        previous = weaker;
    }
    add_direct(maker, describe_aligned(maker, 0), "contiguous", "rows are contiguous");
}

static bool may_be_transposed(const tensor_usage *usage) {
    return usage->is_boxed_factor &&
           !ir_is_constant(
               ir_tensor_extent(usage->tensor, ir_tensor_argument(usage->tensor)->rank - 1), NULL);
}

// The factors are aligned, one of them perhaps transposed, and the other tensors lie as `others`.
static ir_lowered *add_products(variant_maker *maker, tensor_layout factors, tensor_layout others,
                                const char *name, const char *condition) {
    ir_lowered *plain = describe(maker, factors, -1, others);
    add_direct(maker, plain, name, condition);
    for (int i = argument_count(maker) - 1, added = 0; i >= 0 && added < MOST_TRANSPOSED_FACTORS;
         i--) {
        if (!may_be_transposed(&maker->usages[i]))
            continue;
        const char *tensor = maker->kernel->signature->arguments.items[i].name;
        add_direct(maker, describe(maker, factors, i, others),
                   arena_format(maker->memory, "%s_%s_transposed", name, tensor),
                   arena_format(maker->memory, "as %s, with %s transposed", name, tensor));
        added++;
    }
    return plain;
}

static bool may_have_ragged_rows(const variant_maker *maker) {
    for (int i = 0; i < argument_count(maker); i++) {
        const tensor_usage *usage = &maker->usages[i];
        if (usage->run_bytes && !usage->is_boxed_factor &&
            !ir_is_constant(
                ir_tensor_extent(usage->tensor, ir_tensor_argument(usage->tensor)->rank - 1), NULL))
            return true;
    }
    return false;
}

static void add_product_ladder(variant_maker *maker) {
    // TMA clips a ragged row by itself.
    tensor_layout factors = {.alignment = VECTOR_BYTES,
                             .may_end_ragged = maker->options->architecture >= 90};
    ir_lowered *aligned = add_products(maker, factors, (tensor_layout){.alignment = VECTOR_BYTES},
                                       "aligned", "rows are contiguous, and aligned to 16 bytes");
    ir_lowered *ragged = NULL;
    if (may_have_ragged_rows(maker))
        ragged = add_products(maker, factors, (tensor_layout){0}, "ragged",
                              "rows are contiguous, and the factors' are aligned to 16 bytes");
    staging_add_variant(maker, aligned, "aligned", factors);
    if (ragged)
        staging_add_variant(maker, ragged, "ragged", factors);
}

// Runs of lanes often show only once the extents are known to leave index arithmetic room.
static tensor_usage *find_usages(const ir_function *kernel) {
    ir_facts facts = {0};
    tensor_usage *usages = usage_analyse(kernel->memory, kernel);
    VECTOR_EACH (argument, kernel->signature->arguments)
        if (argument->rank)
            layout_add_facts(kernel->memory, &facts, &usages[argument->index], (tensor_layout){0});
    ir_function *bounded = facts_specialise(kernel, &facts);
    tensor_usage *refined = usage_analyse(kernel->memory, bounded);
    VECTOR_EACH (argument, kernel->signature->arguments)
        refined[argument->index].tensor = usages[argument->index].tensor;
    ir_function_destroy(bounded);
    return refined;
}

static void copy_header(variant_maker *maker, const ir_function *kernel) {
    ir_rewriter rewriter = ir_rewrite_begin(kernel, NULL, NULL);
    ir_rewrite_ops(&rewriter, kernel->body.first, ir_kernel_grid(kernel)->next);
    maker->host = rewriter.builder;
    maker->plan->host = maker->host.block->function;
    VECTOR_EACH (parameter, maker->host.block->arguments)
        VECTOR_PUSH(maker->memory, &maker->arguments, *parameter);
}

ir_plan *ir_plan_kernel(const ir_function *kernel, const ir_plan_options *options) {
    arena *memory = kernel->context->memory;
    ir_function *prepared = ir_prepare_kernel(kernel, options);
    variant_maker maker = {.plan = ARENA_NEW(memory, ir_plan),
                           .options = options,
                           .kernel = prepared,
                           .memory = memory};
    copy_header(&maker, kernel);
    if (options->optimization) {
        ir_function *hoisted = ir_with_hoisted_guards(prepared, options);
        maker.kernel = hoisted;
        maker.usages = find_usages(hoisted);
        (ir_has_product(&hoisted->body) ? add_product_ladder : add_streaming_ladder)(&maker);
        maker.kernel = prepared;
        ir_function_destroy(hoisted);
    }
    add_direct(&maker, &(ir_lowered){.kernel = prepared, .is_general = true}, "general", "always");
    ir_function_destroy(prepared);
    return maker.plan;
}

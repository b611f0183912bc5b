// The variants of a kernel with an mma, whose speed depends on TMA reading its factors.
#include "ir/analysis/access.h"
#include "ir/variants/sharing.h"
#include "ir/variants/staging.h"
#include "ir/variants/traffic.h"

// Each has variants of its own. Any others are staged.
enum { MOST_TRANSPOSED_FACTORS = 2 };
// Larger products have no registers left for pointers.
enum { MOST_WORD_ALIGNED_LANES = 128 * 64 };

static bool may_be_transposed(const tensor_usage *usage) {
    return usage->is_boxed_factor &&
           !ir_is_constant(
               ir_tensor_extent(usage->tensor, ir_tensor_argument(usage->tensor)->rank - 1), NULL);
}

// The factors are aligned, one of them perhaps transposed, and the other tensors lie as `others`.
static ir_lowered *add_products(variant_maker *maker, tensor_layout factors, tensor_layout others,
                                int most_transposed, const char *name, const char *condition) {
    ir_lowered *plain = variant_describe(maker, factors, -1, others);
    variant_add_direct(maker, plain, name, condition);
    for (int i = variant_argument_count(maker) - 1, added = 0; i >= 0 && added < most_transposed;
         i--) {
        if (!may_be_transposed(&maker->usages[i]))
            continue;
        const char *tensor = maker->kernel->signature->arguments.items[i].name;
        variant_add_direct(maker, variant_describe(maker, factors, i, others),
                           arena_format(maker->memory, "%s_%s_transposed", name, tensor),
                           arena_format(maker->memory, "as %s, with %s transposed", name, tensor));
        added++;
    }
    return plain;
}

static bool may_have_ragged_rows(const variant_maker *maker) {
    for (int i = 0; i < variant_argument_count(maker); i++) {
        const tensor_usage *usage = &maker->usages[i];
        if (usage->run_bytes && !usage->is_boxed_factor &&
            !ir_is_constant(
                ir_tensor_extent(usage->tensor, ir_tensor_argument(usage->tensor)->rank - 1), NULL))
            return true;
    }
    return false;
}

static bool has_small_products(const variant_maker *maker) {
    IR_EACH_NESTED_OP (op, &maker->kernel->body)
        if (ir_is_product(op) &&
            ir_shape_lanes(&ir_result(op)->type->shape) > MOST_WORD_ALIGNED_LANES)
            return false;
    for (int i = 0; i < variant_argument_count(maker); i++)
        if (maker->usages[i].is_boxed_factor)
            return true;
    return false;
}

// Asynchronous copies take four bytes or more, and need no launch before them.
static void add_word_aligned(variant_maker *maker, const char *name, const char *like) {
    if (!has_small_products(maker))
        return;
    ir_lowered *lowered =
        variant_describe(maker, (tensor_layout){.alignment = 4}, -1, (tensor_layout){0});
    ir_variant *variant =
        variant_add_direct(maker, lowered, name,
                           arena_format(maker->memory,
                                        "as %s, but the factors' rows start and end on 4 bytes, "
                                        "and copying them would not gain",
                                        like));
    if (variant && maker->options->architecture >= 90)
        variant_add_gain_test(maker, variant,
                              ir_not(&maker->host, traffic_outweighs_word_loads(maker)));
}

// Only weights are commonly transposed where a product has few tiles.
static void add_shared_sums(variant_maker *maker, tensor_layout factors) {
    sharing shares;
    if (!factors.may_end_ragged || !sharing_begin(maker, &shares))
        return;
    ir_lowered *aligned = add_products(
        &shares.first, factors, (tensor_layout){0}, 1, "shared",
        "the tiles are so few and the sums so long that blocks should share them, rows "
        "are contiguous, and the factors' are aligned to 16 bytes");
    add_word_aligned(&shares.first, "shared_aligned4", "shared");
    staging_add_variant(&shares.first, aligned, "shared", factors);
    sharing_end(&shares);
}

void ladder_add_products(variant_maker *maker) {
    // TMA clips a ragged row by itself.
    tensor_layout factors = {.alignment = VECTOR_BYTES,
                             .may_end_ragged = maker->options->architecture >= 90};
    add_shared_sums(maker, factors);
    staging_add_parts(maker, factors);
    ir_lowered *aligned = add_products(maker, factors, (tensor_layout){.alignment = VECTOR_BYTES},
                                       MOST_TRANSPOSED_FACTORS, "aligned",
                                       "rows are contiguous, and aligned to 16 bytes");
    ir_lowered *ragged = NULL;
    if (may_have_ragged_rows(maker))
        ragged = add_products(maker, factors, (tensor_layout){0}, MOST_TRANSPOSED_FACTORS, "ragged",
                              "rows are contiguous, and the factors' are aligned to 16 bytes");
    add_word_aligned(maker, "aligned4", "aligned");
    staging_add_variant(maker, aligned, "aligned", factors);
    if (ragged)
        staging_add_variant(maker, ragged, "ragged", factors);
}

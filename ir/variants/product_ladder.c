// The variants of a kernel with an mma, whose speed depends on TMA reading its factors.
#include "ir/analysis/access.h"
#include "ir/passes/hints.h"
#include "ir/variants/sharing.h"
#include "ir/variants/staging.h"
#include "ir/variants/traffic.h"

// Each has variants of its own. Any others are staged.
enum { MOST_TRANSPOSED_FACTORS = 2 };
// A larger tile of f32 sums gains more by TMA than by a factor that is in parts already.
enum { MOST_LANES_TO_FORGO_TMA = 64 * 64 };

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

static bool has_product_above(const variant_maker *maker, int64_t lanes) {
    IR_EACH_NESTED_OP (op, &maker->kernel->body)
        if (ir_is_product(op) && ir_shape_lanes(&ir_result(op)->type->shape) > lanes)
            return true;
    return false;
}

static bool has_small_products(const variant_maker *maker) {
    if (has_product_above(maker, MOST_POINTER_LANES))
        return false;
    for (int i = 0; i < variant_argument_count(maker); i++)
        if (maker->usages[i].is_boxed_factor)
            return true;
    return false;
}

static bool has_narrow_factor(const variant_maker *maker) {
    VECTOR_EACH (argument, maker->kernel->signature->arguments)
        if (maker->usages[argument->index].is_boxed_factor &&
            scalar_bytes(argument->element) < WORD_BYTES)
            return true;
    return false;
}

// Pointers need no launch before them, so they win where the factors are read only a few times.
// Asynchronous copies take a word or more. `like` is the variant that would use TMA.
static void add_by_pointers(variant_maker *maker, const ir_lowered *like, const char *like_name,
                            const char *prefix) {
    if (!has_small_products(maker))
        return;
    for (int by_words = 1; by_words >= !has_narrow_factor(maker); by_words--) {
        tensor_layout factors = {.alignment = by_words ? WORD_BYTES : 0};
        ir_variant *variant = variant_add_direct(
            maker, variant_describe(maker, factors, -1, (tensor_layout){0}),
            arena_format(maker->memory, "%s%s", prefix, by_words ? "aligned4" : "contiguous"),
            arena_format(
                maker->memory,
                "as %s, but the factors' rows start and end %s, and copying them would not gain",
                like_name, by_words ? "on 4 bytes" : "anywhere"));
        if (!variant || maker->options->architecture < 90)
            continue;
        ir_value *staging_pays =
            (by_words ? traffic_outweighs_word_loads : traffic_outweighs_lane_loads)(maker);
        variant_add_gain_test(maker, variant, ir_not(&maker->host, staging_pays));
        // Unshared, `like` has taken all such calls already. Shared, it may have found no gain.
        if (!maker->whole)
            continue;
        ir_rewriter header = variant_bind(maker, maker->kernel, &maker->arguments);
        variant_add_gain_test(maker, variant,
                              ir_not(&maker->host, variant_facts_hold(&header, &like->facts)));
    }
}

// Only weights are commonly transposed where a product has few tiles.
static void add_shared_sums(sharing *shares, tensor_layout factors) {
    sharing_open(shares, SHARING_BY_TMA);
    ir_lowered *aligned = add_products(
        &shares->first, factors, (tensor_layout){0}, 1, "shared",
        "the tiles are so few and the sums so long that blocks should share them, rows "
        "are contiguous, and the factors' are aligned to 16 bytes");
    sharing_close(shares);
    sharing_open(shares, SHARING_BY_POINTERS);
    add_by_pointers(&shares->first, aligned, "shared", "shared_");
    sharing_close(shares);
    sharing_open(shares, SHARING_BY_TMA);
    staging_add_variant(&shares->first, aligned, "shared", factors);
    sharing_close(shares);
}

// In a skinny product, every block reads the small factor, and few read the large one. So only the
// small one gains by being cut into parts beforehand.
static void add_one_in_parts(variant_maker *maker, const char *prefix, tensor_layout factors) {
    int pair[2], count = 0;
    for (int i = 0; i < variant_argument_count(maker); i++)
        if (maker->usages[i].is_boxed_factor && count++ < 2)
            pair[count - 1] = i;
    if (count != 2 || !has_small_products(maker))
        return;
    for (int side = 0; side < 2; side++) {
        const char *name = maker->kernel->signature->arguments.items[pair[side]].name;
        ir_variant *variant = staging_add_parts(
            maker, arena_format(maker->memory, "%s_%s", prefix, name), factors, pair[side]);
        if (!variant || !has_product_above(maker, MOST_LANES_TO_FORGO_TMA))
            continue;
        ir_facts aligned = {0};
        layout_add_facts(maker->memory, &aligned, &maker->usages[pair[!side]], factors);
        ir_rewriter header = variant_bind(maker, maker->kernel, &maker->arguments);
        variant_add_gain_test(maker, variant,
                              ir_not(&maker->host, variant_facts_hold(&header, &aligned)));
    }
}

// The variants that come before the direct ones, as they gain even on aligned factors.
static void add_reorganised(variant_maker *maker, tensor_layout factors) {
    sharing shares;
    bool may_share = factors.may_end_ragged && sharing_create(maker, &shares);
    if (may_share) {
        sharing_open(&shares, SHARING_AS_PARTS);
        staging_add_parts(&shares.first, "shared_parts", factors, -1);
        sharing_close(&shares);
    }
    staging_add_parts(maker, "parts", factors, -1);
    if (may_share) {
        sharing_open(&shares, SHARING_BY_POINTERS);
        add_one_in_parts(&shares.first, "shared_parts", factors);
        sharing_close(&shares);
        add_shared_sums(&shares, factors);
        sharing_destroy(&shares);
    }
    add_one_in_parts(maker, "parts", factors);
}

void ladder_add_products(variant_maker *maker) {
    // TMA clips a ragged row by itself.
    tensor_layout factors = {.alignment = VECTOR_BYTES,
                             .may_end_ragged = maker->options->architecture >= 90};
    add_reorganised(maker, factors);
    ir_lowered *aligned = add_products(maker, factors, (tensor_layout){.alignment = VECTOR_BYTES},
                                       MOST_TRANSPOSED_FACTORS, "aligned",
                                       "rows are contiguous, and aligned to 16 bytes");
    ir_lowered *ragged = NULL;
    if (may_have_ragged_rows(maker))
        ragged = add_products(maker, factors, (tensor_layout){0}, MOST_TRANSPOSED_FACTORS, "ragged",
                              "rows are contiguous, and the factors' are aligned to 16 bytes");
    add_by_pointers(maker, aligned, "aligned", "");
    staging_add_variant(maker, aligned, "aligned", factors);
    if (ragged)
        staging_add_variant(maker, ragged, "ragged", factors);
}

// Putting a variant together from lowered kernels and host values.
#ifndef IR_VARIANTS_VARIANT_H
#define IR_VARIANTS_VARIANT_H

#include "ir/variants/pipeline.h"
#include "ir/variants/tensor_layout.h"

typedef struct variant_maker {
    ir_plan *plan;
    const ir_plan_options *options;
    const ir_function *kernel; // after the common passes
    tensor_usage *usages;
    arena *memory;
    ir_builder host;
    ir_values arguments;         // the host's value for each of the kernel's parameters
    map *copiers;                // the kernels that staging has made
    struct variant_maker *whole; // if this kernel does only a share of that maker's work
} variant_maker;

// One for each argument. They last as long as the kernel.
tensor_usage *variant_find_usages(const ir_function *kernel);
// False when the options leave the variant with this name out.
bool variant_is_wanted(const variant_maker *maker, const char *name);
// Appends a variant with no tests or launches. The pointer lasts until the next is added.
ir_variant *variant_add(variant_maker *maker, const char *name, const char *condition);
// Adds a test that says only whether the variant pays. A forced variant runs regardless.
void variant_add_gain_test(variant_maker *maker, ir_variant *variant, ir_value *pays);
// Copies a kernel's header to the host, with `arguments` for its parameters.
ir_rewriter variant_bind(variant_maker *maker, const ir_function *kernel,
                         const ir_values *arguments);
ir_value *variant_times_sm_count(variant_maker *maker, int64_t count);
ir_value *variant_has_small_grid(ir_rewriter *header);
ir_value *variant_facts_hold(ir_rewriter *header, const ir_facts *facts);
// Adds the tests for the facts of a lowered kernel, whose header is bound.
void variant_add_tests(ir_variant *variant, ir_rewriter *header, const ir_lowered *lowered);
// Adds a launch, which runs only where `is_needed` holds, unless that is NULL. The kernel is
// lowered at its first use, under the name KERNEL__`suffix`.
void variant_add_launch(variant_maker *maker, ir_variant *variant, ir_rewriter *header,
                        ir_lowered *lowered, const char *suffix, ir_value *is_needed);

static inline int variant_argument_count(const variant_maker *maker) {
    return maker->kernel->signature->arguments.count;
}

// The kernel with its boxed factors in one layout, the one at index `transposed` turned, and its
// other tensors in another.
ir_lowered *variant_describe(variant_maker *maker, tensor_layout factors, int transposed,
                             tensor_layout others);
// Adds a variant that is one launch with the caller's own arguments. NULL if it is not wanted.
ir_variant *variant_add_direct(variant_maker *maker, ir_lowered *lowered, const char *name,
                               const char *condition);

// The ladders add the variants before the general one, fastest first. Facts about each tensor would
// multiply, so only a few layouts that real calls have get code of their own.
void ladder_add_streaming(variant_maker *maker);
void ladder_add_products(variant_maker *maker);

#endif

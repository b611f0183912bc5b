// A product whose factor is misaligned loses TMA, and runs several times slower. A staged variant
// first copies each such factor to aligned scratch, and then runs the aligned code.
#ifndef IR_VARIANTS_STAGING_H
#define IR_VARIANTS_STAGING_H

#include "ir/variants/tensor_layout.h"
#include "ir/variants/variant.h"

// `code` is the variant named `target`, whose factors lie as `layout`.
void staging_add_variant(variant_maker *maker, ir_lowered *code, const char *target,
                         tensor_layout layout);

// The same for a product of f32 factors, which are then cut into bf16 parts once rather than by
// each block that reads them. `target` names the code that reads the parts. Unless `only` is
// negative, just that argument is staged, and the other factors are read where they lie.
// Gives the variant, or NULL if there is none.
ir_variant *staging_add_parts(variant_maker *maker, const char *target, tensor_layout layout,
                              int only);

#endif

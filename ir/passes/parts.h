// An f32 as three bf16 parts that add up to it, and tensors that hold such parts.
//
// In a tensor with `holds_parts`, each row is three rows of bf16, one stride apart. A number that
// has no parts is held as its upper bits, its lower bits and a NaN, so none is lost.
#ifndef IR_PASSES_PARTS_H
#define IR_PASSES_PARTS_H

#include "ir/build.h"

enum { PART_COUNT = 3 };

// Largest first. The last is a NaN for a number that has no such parts.
void parts_split(ir_builder *builder, ir_value *x, ir_value **parts);
void parts_write(ir_builder *builder, const ir_access *write);
// Gives the f32 values, and their parts too.
ir_value *parts_read(ir_builder *builder, const ir_access *read, ir_value **parts);

// The rest are in passes/float_products.c.

// True if the factor comes from a tensor that holds parts.
bool parts_are_read(const ir_value *factor);
// If `op` is a product that would be made of parts, the index of its loop's sum; else -1.
int parts_sum_index(const ir_op *op);
// True if some such product would read exactly `read_factors` of its two factors as parts.
bool parts_are_multiplied(const ir_function *kernel, int read_factors);

#endif

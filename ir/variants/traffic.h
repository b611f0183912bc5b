// Estimates on the host how many bytes a product moves, which says which of its variants pays.
#ifndef IR_VARIANTS_TRAFFIC_H
#define IR_VARIANTS_TRAFFIC_H

#include "ir/variants/variant.h"

// The bytes that the factors hold, as a host value.
ir_value *traffic_factor_bytes(variant_maker *maker);
// Each gives a host value: true when the blocks read enough to pay for copying the factors first,
// where otherwise they would...
ir_value *traffic_outweighs_general_loads(variant_maker *maker); // run the general variant
ir_value *traffic_outweighs_lane_loads(variant_maker *maker);    // read element by element
ir_value *traffic_outweighs_word_loads(variant_maker *maker);    // read four bytes at a time
// ...cut f32 factors into parts: the argument `only`, or all if that is negative
ir_value *traffic_outweighs_splitting(variant_maker *maker, int only);

#endif

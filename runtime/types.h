// How the ABI's types are named, stored and held in slots. It has no code to link, so that the
// compiler shares it.
#ifndef RUNTIME_TYPES_H
#define RUNTIME_TYPES_H

#include "runtime/abi.h"
#include "support/scalar.h"

typedef struct {
    const char *name;
    scalar_type scalar;
    DLDataType dlpack;
    int bytes;
} ctile_type_info;

#define CTILE_TYPE_ROW(code, name, scalar, dlpack, bits, ...)                                      \
    {name, SCALAR_##scalar, {dlpack, bits, 1}, (bits) / 8},
static const ctile_type_info ctile_types[CTILE_TYPE_COUNT] = {CTILE_TYPES(CTILE_TYPE_ROW)};
#undef CTILE_TYPE_ROW

static inline bool ctile_type_is_signed(ctile_type type) {
    return ctile_types[type].dlpack.code == kDLInt;
}

// A value as a slot holds it, from its bits.
static inline int64_t ctile_slot_value(scalar_type type, uint64_t bits) {
    return type == SCALAR_I1 || scalar_is_float(type) ? (int64_t)scalar_wrap(type, bits)
                                                      : scalar_signed(type, bits);
}

static inline bool ctile_is_packed_axis(const ctile_parameter *tensor, int axis) {
    return tensor->packed_bits && axis == tensor->packed_axis;
}

// What the memory's shape is on an axis whose extent, in values, is `extent`.
static inline int64_t ctile_stored_extent(const ctile_parameter *tensor, int axis, int64_t extent) {
    return ctile_is_packed_axis(tensor, axis) ? (extent * tensor->packed_bits + 31) >> 5 : extent;
}

#endif

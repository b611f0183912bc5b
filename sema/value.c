// The element types, and values in words.
#include "sema/value.h"

#include <inttypes.h>
#include <stdlib.h>

#define SIGNED(text, type) {.name = (text), .scalar = (type)}
#define UNSIGNED(text, type) {.name = (text), .scalar = (type), .is_unsigned = true}
#define STORED(text, type) {.name = (text), .scalar = (type), .is_storage_only = true}
#define FIELD(text, bits, sign)                                                                    \
    {.name = (text), .scalar = SCALAR_I8, .is_unsigned = !(sign), .field_bits = (bits)}

const sema_element sema_bool = UNSIGNED("bool", SCALAR_I1);
const sema_element sema_i8 = SIGNED("i8", SCALAR_I8), sema_u8 = UNSIGNED("u8", SCALAR_I8);
const sema_element sema_i32 = SIGNED("i32", SCALAR_I32), sema_u32 = UNSIGNED("u32", SCALAR_I32);
const sema_element sema_i64 = SIGNED("i64", SCALAR_I64), sema_u64 = UNSIGNED("u64", SCALAR_I64);
const sema_element sema_f16 = SIGNED("f16", SCALAR_F16), sema_f32 = SIGNED("f32", SCALAR_F32);
const sema_element sema_f64 = SIGNED("f64", SCALAR_F64);

const sema_type_name sema_type_names[] = {
    {"bool", &sema_bool},
    {"int", &sema_i32},
    {"unsigned", &sema_u32},
    {"float", &sema_f32},
    {"double", &sema_f64},
    {"f32", &sema_f32},
    {"f16", &sema_f16},
    {"f64", &sema_f64},
    {"i32", &sema_i32},
    {"u32", &sema_u32},
    {"i64", &sema_i64},
    {"u64", &sema_u64},
    {"i8", &sema_i8},
    {"u8", &sema_u8},
    {"i16", &(const sema_element)SIGNED("i16", SCALAR_I16)},
    {"u16", &(const sema_element)UNSIGNED("u16", SCALAR_I16)},
    {"bf16", &(const sema_element)SIGNED("bf16", SCALAR_BF16)},
    {"tf32", &(const sema_element)STORED("tf32", SCALAR_TF32)},
    {"f8e4m3", &(const sema_element)STORED("f8e4m3", SCALAR_F8E4M3)},
    {"f8e5m2", &(const sema_element)STORED("f8e5m2", SCALAR_F8E5M2)},
    {"u1", &(const sema_element)FIELD("u1", 1, false)},
    {"i2", &(const sema_element)FIELD("i2", 2, true)},
    {"u2", &(const sema_element)FIELD("u2", 2, false)},
    {"i4", &(const sema_element)FIELD("i4", 4, true)},
    {"u4", &(const sema_element)FIELD("u4", 4, false)},
    {0},
};

const sema_element *sema_element_named(const char *name) {
    const sema_type_name *entry = sema_type_names;
    while (entry->name && strcmp(entry->name, name) != 0)
        entry++;
    return entry->element;
}

const char *sema_describe_shape(arena *memory, const ir_shape *shape) {
    const char *text = "";
    for (int axis = 0; axis < shape->rank; axis++)
        text = arena_format(memory, "%s%s%" PRId64, text, axis ? ", " : "", shape->sizes[axis]);
    return arena_format(memory, "[%s]", text);
}

static const char *describe_type(arena *memory, const sema_element *element,
                                 const ir_shape *shape) {
    return arena_format(memory, "%s%s", element->name,
                        shape->rank ? sema_describe_shape(memory, shape) : "");
}

const char *sema_describe(arena *memory, sema_value value) {
    switch (value.kind) {
    case SEMA_NUMBER: return describe_type(memory, value.element, sema_shape(value));
    case SEMA_ELEMENTS: return arena_format(memory, "a scattered set of %s", value.element->name);
    case SEMA_VIEW: return arena_format(memory, "a view of %s", value.element->name);
    case SEMA_TYPE:
        return arena_format(memory, "the type %s",
                            describe_type(memory, value.element, value.shape));
    case SEMA_PARTITION: return "a partition";
    case SEMA_CHUNKS: return "a range of chunks";
    case SEMA_CHUNK: return "a chunk";
    case SEMA_NEW_AXIS: return "newaxis";
    case SEMA_LIST: return "a list";
    case SEMA_STRING: return "a string";
    case SEMA_HELPER:
    case SEMA_BUILTIN: return "a function";
    default: return "void";
    }
}

__int128 sema_integer_value(sema_value constant) {
    uint64_t bits = 0;
    ir_is_constant(constant.ir, &bits);
    return constant.element->is_unsigned ? (__int128)bits
                                         : (__int128)scalar_signed(constant.element->scalar, bits);
}

double sema_real_value(sema_value constant) {
    if (!sema_is_float(constant.element))
        return (double)sema_integer_value(constant);
    uint64_t bits = 0;
    ir_is_constant(constant.ir, &bits);
    return constant.is_literal ? constant.exact : scalar_to_double(constant.element->scalar, bits);
}

const char *sema_describe_constant(arena *memory, sema_value constant) {
    if (constant.element == &sema_bool)
        return sema_integer_value(constant) ? "true" : "false";
    if (!sema_is_float(constant.element)) {
        __int128 number = sema_integer_value(constant);
        return arena_format(memory, "%s%" PRIu64, number < 0 ? "-" : "",
                            (uint64_t)(number < 0 ? -number : number));
    }
    double real = sema_real_value(constant);
    if (!isfinite(real))
        return isnan(real) ? "NAN" : real < 0 ? "-INFINITY" : "INFINITY";
    const char *text = arena_format(memory, "%g", real);
    return (float)strtod(text, NULL) == (float)real ? text : arena_format(memory, "%.9g", real);
}

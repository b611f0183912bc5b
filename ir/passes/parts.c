// Cuts f32 numbers into parts, and moves the parts to and from memory.
#include "ir/passes/parts.h"

#include "ir/analysis/access.h"

enum { PART_BITS = 16 };

// Below this, a part may be a denormal.
static const double LEAST_SPLIT_MAGNITUDE = 0x1p-103;

// For a number that is too large, or not finite, the subtractions make the NaN.
void parts_split(ir_builder *builder, ir_value *x, ir_value **parts) {
    ir_value *size = ir_apply(builder, SCALAR_ABS, true, x, NULL);
    ir_value *is_tiny = ir_binary(
        builder, SCALAR_AND, ir_binary(builder, SCALAR_GT, size, ir_float(builder, SCALAR_F32, 0)),
        ir_binary(builder, SCALAR_LT, size, ir_float(builder, SCALAR_F32, LEAST_SPLIT_MAGNITUDE)));
    x = ir_select(builder, is_tiny, ir_float(builder, SCALAR_F32, NAN), x);
    for (int i = 0; i < PART_COUNT; i++) {
        parts[i] = ir_convert(builder, x, SCALAR_BF16, true);
        x = ir_binary(builder, SCALAR_SUB, x, ir_convert(builder, parts[i], SCALAR_F32, true));
    }
}

static ir_value *has_no_parts(ir_builder *builder, ir_value *const *parts) {
    ir_value *last = ir_convert(builder, parts[PART_COUNT - 1], SCALAR_F32, true);
    return ir_binary(builder, SCALAR_NE, last, last);
}

static void encode(ir_builder *builder, ir_value *x, ir_value **parts) {
    parts_split(builder, x, parts);
    ir_value *bits = ir_bitcast(builder, x, SCALAR_I32), *is_raw = has_no_parts(builder, parts);
    ir_value *halves[] = {ir_binary_with(builder, SCALAR_SHR, bits, PART_BITS), bits};
    for (int i = 0; i < 2; i++) {
        ir_value *held =
            ir_select(builder, is_raw, ir_convert(builder, halves[i], SCALAR_I16, false),
                      ir_bitcast(builder, parts[i], SCALAR_I16));
        parts[i] = ir_bitcast(builder, held, SCALAR_BF16);
    }
}

static ir_value *decode(ir_builder *builder, ir_value *const *parts) {
    ir_value *sum = ir_convert(builder, parts[PART_COUNT - 1], SCALAR_F32, true), *halves[2];
    for (int i = 1; i >= 0; i--) {
        sum = ir_binary(builder, SCALAR_ADD, sum, ir_convert(builder, parts[i], SCALAR_F32, true));
        halves[i] =
            ir_convert(builder, ir_bitcast(builder, parts[i], SCALAR_I16), SCALAR_I32, false);
    }
    ir_value *bits = ir_binary(
        builder, SCALAR_OR, ir_binary_with(builder, SCALAR_SHL, halves[0], PART_BITS), halves[1]);
    return ir_select(builder, has_no_parts(builder, parts), ir_bitcast(builder, bits, SCALAR_F32),
                     sum);
}

// The same memory as bf16, with an axis for the parts before the last.
static ir_value *tensor_of_parts(ir_builder *builder, const ir_value *tensor) {
    ir_context *context = ir_builder_context(builder);
    ir_argument *argument =
        arena_copy(context->memory, ir_tensor_argument(tensor), sizeof *argument);
    int last = argument->rank++ - 1;
    argument->element = SCALAR_BF16;
    argument->holds_parts = false;
    ir_value *extents[IR_MAX_TENSOR_RANK], *strides[IR_MAX_TENSOR_RANK];
    for (int axis = 0; axis < last; axis++) {
        extents[axis] = ir_tensor_extent(tensor, axis);
        strides[axis] =
            ir_binary_with(builder, SCALAR_MUL, ir_tensor_stride(tensor, axis), PART_COUNT);
    }
    extents[last] = ir_integer(builder, SCALAR_I64, PART_COUNT);
    strides[last] = ir_tensor_stride(tensor, last - 1);
    extents[last + 1] = ir_tensor_extent(tensor, last);
    strides[last + 1] = ir_tensor_stride(tensor, last);
    ir_value *pointer = ir_tensor_pointer(tensor);
    pointer =
        ir_build(builder, IR_PTR_TO_PTR, ir_pointer_type(context, SCALAR_BF16), &pointer, 1, NULL);

    return ir_tensor(builder, argument, ir_assume_divisible(builder, pointer, VECTOR_BYTES),
                     extents, strides);
}

static void access_parts(ir_builder *builder, ir_opcode code, ir_access access, ir_value **parts) {
    int last = ir_tensor_argument(access.tensor)->rank - 1;
    encode(builder, access.value, parts);
    access.tensor = tensor_of_parts(builder, access.tensor);
    access.coordinates[last + 1] = access.coordinates[last];
    for (int i = 0; i < PART_COUNT; i++) {
        access.coordinates[last] = ir_integer(builder, SCALAR_I64, i);
        access.value = parts[i];
        parts[i] = ir_build_access(builder, code, &access);
    }
}

void parts_write(ir_builder *builder, const ir_access *write) {
    access_parts(builder, IR_WRITE, *write, (ir_value *[PART_COUNT]){0});
}

ir_value *parts_read(ir_builder *builder, const ir_access *read, ir_value **parts) {
    access_parts(builder, IR_READ, *read, parts);
    return decode(builder, parts);
}

// Matrix products. Operands widen to i32, f32 or f64, and each sum is taken in order of k.
#include "sim/ops.h"

typedef struct {
    int64_t batches, rows, columns, depth;
} product_shape;

// The sums of a strip of a row stay in registers. Rows are powers of two, so a row is whole strips,
// or shorter than one.
enum { VECTOR_BYTES = 16, STRIP_VECTORS = 8 };
#define EACH_VECTOR _Pragma("GCC unroll 8") for (int i = 0; i < STRIP_VECTORS; i++)

// Adds a times b to c.
#define DEFINE_PRODUCT(name, element)                                                              \
    static void name##_strip(const product_shape *shape, void *c, const element *a,                \
                             const element *b) {                                                   \
        typedef element vector __attribute__((vector_size(VECTOR_BYTES), may_alias));              \
        vector sums[STRIP_VECTORS];                                                                \
        EACH_VECTOR sums[i] = ((const vector *)c)[i];                                              \
        for (int64_t k = 0; k < shape->depth; k++, b += shape->columns)                            \
            EACH_VECTOR sums[i] += a[k] * ((const vector *)b)[i];                                  \
        EACH_VECTOR((vector *)c)[i] = sums[i];                                                     \
    }                                                                                              \
    static void name(const product_shape *shape, void *sums, const void *left,                     \
                     const void *right) {                                                          \
        const int64_t strip = (int64_t)VECTOR_BYTES * STRIP_VECTORS / (int64_t)sizeof(element);    \
        int64_t columns = shape->columns, depth = shape->depth;                                    \
        for (int64_t row = 0; row < shape->batches * shape->rows; row++) {                         \
            const element *a = (const element *)left + row * depth;                                \
            const element *b = (const element *)right + row / shape->rows * depth * columns;       \
            __typeof__(element) *restrict c = (__typeof__(element) *)sums + row * columns;         \
            for (int64_t first = 0; first + strip <= columns; first += strip)                      \
                name##_strip(shape, c + first, a, b + first);                                      \
            for (int64_t k = 0; k < depth && columns < strip; k++)                                 \
                for (int64_t column = 0; column < columns; column++)                               \
                    c[column] += a[k] * b[k * columns + column];                                   \
        }                                                                                          \
    }
DEFINE_PRODUCT(multiply_i32, uint32_t)
DEFINE_PRODUCT(multiply_f32, float)
DEFINE_PRODUCT(multiply_f64, double)

static void *converted(sim_machine *machine, const void *data, int64_t lanes, scalar_type from,
                       scalar_type to, bool is_signed) {
    void *copy = sim_allocate(machine, lanes * scalar_bytes(to));
    if (from == to)
        memcpy(copy, data, lanes * scalar_bytes(to));
    else
        sim_convert(from, to, is_signed, lanes, copy, data);
    return copy;
}

static void *widened(sim_machine *machine, const ir_op *op, int index, scalar_type wide,
                     bool is_signed) {
    const sim_value *operand = sim_operand(machine, op, index);
    return converted(machine, operand->data, operand->lanes, ir_operand(op, index)->type->element,
                     wide, is_signed);
}

static uint8_t first_mark(const uint8_t *marks, int64_t first, int64_t stride, int64_t count) {
    for (int64_t i = 0; marks && i < count; i++)
        if (marks[first + i * stride])
            return marks[first + i * stride];
    return 0;
}

static void mark_line(uint8_t *marks, int64_t stride, int64_t count, uint8_t mark) {
    for (int64_t i = 0; mark && i < count; i++)
        marks[i * stride] = mark;
}

// An undefined lane of a spoils its row of the result, and one of b its column.
static uint8_t *undefined_lanes(sim_machine *machine, const ir_op *op, const product_shape *shape) {
    const uint8_t *a = sim_operand(machine, op, 0)->undefined;
    const uint8_t *b = sim_operand(machine, op, 1)->undefined;
    const sim_value *c = sim_operand(machine, op, 2);
    if (!a && !b)
        return sim_retain(c->undefined);
    uint8_t *marks = sim_allocate_filled(machine, c->lanes, 0);
    if (c->undefined)
        memcpy(marks, c->undefined, c->lanes);
    int64_t rows = shape->rows, columns = shape->columns, depth = shape->depth;
    for (int64_t batch = 0; batch < shape->batches; batch++) {
        for (int64_t row = batch * rows; row < (batch + 1) * rows; row++)
            mark_line(marks + row * columns, 1, columns, first_mark(a, row * depth, 1, depth));
        for (int64_t column = 0; column < columns; column++)
            mark_line(marks + batch * rows * columns + column, columns, rows,
                      first_mark(b, batch * depth * columns + column, columns, depth));
    }
    return marks;
}

void sim_run_mma(sim_machine *machine, const ir_op *op) {
    const ir_type *type = ir_result(op)->type;
    int last = type->shape.rank - 1;
    product_shape shape = {last == 2 ? type->shape.sizes[0] : 1, type->shape.sizes[last - 1],
                           type->shape.sizes[last], ir_operand(op, 0)->type->shape.sizes[last]};
    scalar_type wide = op->code == IR_MMAI           ? SCALAR_I32
                       : type->element == SCALAR_F64 ? SCALAR_F64
                                                     : SCALAR_F32;
    void *a = widened(machine, op, 0, wide, op->attributes.is_signed);
    void *b = widened(machine, op, 1, wide, op->attributes.right_is_signed);
    void *c = widened(machine, op, 2, wide, false);
    (wide == SCALAR_I32   ? multiply_i32
     : wide == SCALAR_F32 ? multiply_f32
                          : multiply_f64)(&shape, c, a, b);
    int64_t lanes = ir_shape_lanes(&type->shape);
    sim_define(machine, ir_result(op),
               (sim_value){.data = converted(machine, c, lanes, wide, type->element, false),
                           .undefined = undefined_lanes(machine, op, &shape),
                           .lanes = lanes});
    sim_release(machine, a);
    sim_release(machine, b);
    sim_release(machine, c);
}

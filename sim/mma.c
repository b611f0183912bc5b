// Matrix products. Operands widen to i32, f32 or f64, and each sum is taken in order of k.
#include "sim/ops.h"

typedef struct {
    int64_t batches, rows, columns, depth;
} product_shape;

// The sums of a patch of the result stay in registers. Sizes are powers of two, so a result is
// whole patches, or too small for one.
enum { PATCH_ROWS = 4, PATCH_VECTORS = 2 };
#define EACH_SUM                                                                                   \
    _Pragma("GCC unroll 4") for (int i = 0; i < PATCH_ROWS; i++)                                   \
        _Pragma("GCC unroll 2") for (int j = 0; j < PATCH_VECTORS; j++)

// Gives a times b plus c, for one batch.
typedef void product_function(product_shape shape, void *result, const void *a, const void *b,
                              const void *c);

#define DEFINE_PRODUCT(name, element, vector_bytes, attribute)                                     \
    __attribute__((attribute)) static void name(product_shape shape, void *result,                 \
                                                const void *left, const void *right,               \
                                                const void *addend) {                              \
        typedef element vector __attribute__((vector_size(vector_bytes), aligned(4), may_alias));  \
        const int64_t width = PATCH_VECTORS * vector_bytes / (int64_t)sizeof(element);             \
        int64_t columns = shape.columns, depth = shape.depth;                                      \
        bool has_patches = shape.rows >= PATCH_ROWS && columns >= width;                           \
        for (int64_t row = 0; row < shape.rows; row += has_patches ? PATCH_ROWS : 1) {             \
            const element *a = (const element *)left + row * depth, *b = right;                    \
            const element *c = (const element *)addend + row * columns;                            \
            typeof(element) *restrict d = (typeof(element) *)result + row * columns;               \
            if (!has_patches) {                                                                    \
                memcpy(d, c, columns * sizeof *d);                                                 \
                for (int64_t k = 0; k < depth; k++)                                                \
                    for (int64_t column = 0; column < columns; column++)                           \
                        d[column] += a[k] * b[k * columns + column];                               \
                continue;                                                                          \
            }                                                                                      \
            for (int64_t first = 0; first < columns; first += width) {                             \
                vector sums[PATCH_ROWS][PATCH_VECTORS];                                            \
                EACH_SUM sums[i][j] = ((const vector *)&c[i * columns + first])[j];                \
                for (int64_t k = 0; k < depth; k++)                                                \
                    EACH_SUM sums[i][j] +=                                                         \
                        a[i * depth + k] * ((const vector *)&b[k * columns + first])[j];           \
                EACH_SUM((vector *)&d[i * columns + first])[j] = sums[i][j];                       \
            }                                                                                      \
        }                                                                                          \
    }
DEFINE_PRODUCT(multiply_i32, uint32_t, 16, )
DEFINE_PRODUCT(multiply_f32, float, 16, )
DEFINE_PRODUCT(multiply_f64, double, 16, )

// Wider vectors give the same bits, since nothing is fused or reordered.
#ifdef __x86_64__
enum { AVX2_BYTES = 32 };
DEFINE_PRODUCT(multiply_i32_avx2, uint32_t, AVX2_BYTES, target("avx2"))
DEFINE_PRODUCT(multiply_f32_avx2, float, AVX2_BYTES, target("avx2"))
DEFINE_PRODUCT(multiply_f64_avx2, double, AVX2_BYTES, target("avx2"))
#endif

static product_function *product_of(scalar_type type, [[maybe_unused]] int64_t columns) {
#ifdef __x86_64__
    if (columns * scalar_bytes(type) >= PATCH_VECTORS * AVX2_BYTES &&
        __builtin_cpu_supports("avx2"))
        return type == SCALAR_I32   ? multiply_i32_avx2
               : type == SCALAR_F32 ? multiply_f32_avx2
                                    : multiply_f64_avx2;
#endif
    return type == SCALAR_I32 ? multiply_i32 : type == SCALAR_F32 ? multiply_f32 : multiply_f64;
}

// Shares the buffer if it has that type already.
static void *converted(sim_machine *machine, void *data, int64_t lanes, scalar_type from,
                       scalar_type to, bool is_signed) {
    if (from == to)
        return sim_retain(data);
    void *copy = sim_allocate(machine, lanes * scalar_bytes(to));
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
    char *a = widened(machine, op, 0, wide, op->attributes.is_signed);
    char *b = widened(machine, op, 1, wide, op->attributes.right_is_signed);
    char *c = widened(machine, op, 2, wide, false);
    int64_t lanes = ir_shape_lanes(&type->shape), bytes = scalar_bytes(wide);
    char *sums = sim_allocate(machine, lanes * bytes);
    for (int64_t batch = 0; batch < shape.batches; batch++) {
        int64_t first = batch * shape.rows * shape.columns * bytes;
        product_of(wide, shape.columns)(shape, sums + first,
                                        a + batch * shape.rows * shape.depth * bytes,
                                        b + batch * shape.depth * shape.columns * bytes, c + first);
    }
    sim_define(machine, ir_result(op),
               (sim_value){.data = converted(machine, sums, lanes, wide, type->element, false),
                           .undefined = undefined_lanes(machine, op, &shape),
                           .lanes = lanes});
    sim_release(machine, a);
    sim_release(machine, b);
    sim_release(machine, c);
    sim_release(machine, sums);
}

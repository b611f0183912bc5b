// The simulator keeps pointers and views inside their tensors, and gives views their padding.
#include "test/unit/Inputs/sim_rig.h"

static void pointers(void) {
    begin();
    show(load(at(X, plus(iota(4), 10))));
    EXPECT_Y(10, 11, 12, 13);

    begin();
    load(at(X, plus(iota(4), 12)));
    EXPECT(1, "k: k.tile:1:1: block (0): the load at x[1, 6] is outside x, whose shape is [4, 6]");

    begin();
    load(at(X, number(32)));
    EXPECT(1, "x[4, 0] is outside x");

    begin();
    store(at(Y, ir_binary_with(b, SCALAR_MUL, block_id(), -1)), number(7));
    EXPECT(2, "block (1): the store at y[-1] is outside y");
    CHECK(memory.x[31] == 31);

    begin();
    ir_value *offsets = plus(iota(4), 4);
    show(load_with(at(X, offsets), below(offsets, 6), plus(offsets, 100)));
    EXPECT_Y(4, 5, 106, 107);

    begin();
    store(at(X, number(9)), number(0));
    EXPECT(1, "the store at x[1, 1] writes a read-only tensor");

    begin();
    load(at(X, ir_integer(b, SCALAR_I64, INT64_C(1) << 62)));
    EXPECT(1, "is outside x");

    // An address may not pass below zero, even if it comes back.
    begin();
    ir_value *far = ir_integer(b, SCALAR_I64, INT64_C(1) << 56);
    ir_value *wrapped = at(X, ir_integer(b, SCALAR_I64, -(INT64_C(1) << 56)));
    load(ir_build(b, IR_OFFSET, wrapped->type, LIST(wrapped, far), NULL));
    EXPECT(1, "is outside x");
}

static void pointers_from_integers(void) {
    const struct {
        int64_t bytes;
        const char *message;
    } cases[] = {{4, NULL}, {2, "not aligned to its 4 bytes"}, {24, "outside every tensor"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        begin();
        ir_value *x = parameter(X);
        ir_value *address = make(IR_PTR_TO_INT, like(x, SCALAR_I64), &x, 1, NULL);
        load(make(IR_INT_TO_PTR, x->type, LIST(plus(address, cases[i].bytes)), NULL));
        EXPECT(1, cases[i].message);
    }
}

// Any strides: an offset is inside exactly when some index reaches it.
static void odd_layouts(void) {
    unsigned state = 1;
    for (int round = 0; round < 2000; round++) {
        begin();
        ctile_region *x = &regions[X];
        *x = (ctile_region){"x", memory.y + 128, 4, .rank = 3};
        regions[Y].shape[0] = 0;
        for (int axis = 0; axis < 3; axis++) {
            x->shape[axis] = 1 + rand_r(&state) % 4;
            x->strides[axis] = rand_r(&state) % 17 - 8;
        }
        int64_t offset = rand_r(&state) % 41 - 20;
        bool is_inside = false;
        for (int i = 0; i < x->shape[0] * x->shape[1] * x->shape[2]; i++)
            is_inside |= offset == i % x->shape[0] * x->strides[0] +
                                       i / x->shape[0] % x->shape[1] * x->strides[1] +
                                       i / x->shape[0] / x->shape[1] * x->strides[2];
        load(at(X, number(offset)));
        EXPECT(1, is_inside ? NULL : "is outside x");
    }
}

// A view of 2 x 4 tiles.
static ir_value *view_of(int tensor, int rows, int columns, int stride, ir_type tiled) {
    ir_type whole = {.kind = IR_TYPE_TENSOR_VIEW,
                     .element = SCALAR_I32,
                     .shape = {2, {IR_DYNAMIC, IR_DYNAMIC}},
                     .strides = {IR_DYNAMIC, 1}};
    tiled.tensor = ir_intern_type(&context, &whole);
    tiled.element = SCALAR_I32;
    tiled.shape = (ir_shape){2, {2, 4}};
    ir_value *view =
        make(IR_MAKE_TENSOR_VIEW, tiled.tensor,
             LIST(parameter(tensor), number(rows), number(columns), number(stride)), NULL);
    ir_opcode code = tiled.kind == IR_TYPE_PARTITION_VIEW ? IR_MAKE_PARTITION_VIEW
                     : tiled.kind == IR_TYPE_STRIDED_VIEW ? IR_MAKE_STRIDED_VIEW
                                                          : IR_MAKE_GATHER_VIEW;
    return make(code, ir_intern_type(&context, &tiled), &view, 1, NULL);
}

static const ir_type unpadded = {IR_TYPE_PARTITION_VIEW, .axes = {0, 1}};
static const ir_type partition = {IR_TYPE_PARTITION_VIEW, .axes = {0, 1}, .padding = IR_PAD_ZERO};
static const ir_type transposed = {IR_TYPE_PARTITION_VIEW, .axes = {1, 0}, .padding = IR_PAD_ZERO};
static const ir_type strided = {IR_TYPE_STRIDED_VIEW, .strides = {3, 1}, .axes = {0, 1},
                                .padding = IR_PAD_ZERO};
static const ir_type gather = {IR_TYPE_GATHER_VIEW, .padding = IR_PAD_ZERO};

static ir_value *load_view(ir_value *view, ir_value *row, int column, int in_bounds) {
    return chain(raw(IR_LOAD_VIEW, like(view, SCALAR_I32), LIST(view, row, number(column), token),
                     WITH(.in_bounds = in_bounds)));
}

static void store_view(ir_value *view, ir_value *row, int column, ir_value *value) {
    value = ir_reshape(b, value, &view->type->shape);
    chain(raw(IR_STORE_VIEW, NULL, LIST(value, view, row, number(column), token), NULL));
}

static ir_value *pair(int first, int second) {
    return ir_select(b, is(iota(2), 0), number(first), number(second));
}

static void view_values(void) {
    begin();
    show(load_view(view_of(X, 4, 6, 8, partition), number(1), 1, 1));
    EXPECT_Y(20, 21, 0, 0, 28, 29, 0, 0);

    begin();
    show(load_view(view_of(X, 4, 6, 8, transposed), number(2), 0, 3));
    EXPECT_Y(4, 12, 20, 28, 5, 13, 21, 29);

    begin();
    show(load_view(view_of(X, 4, 6, 8, strided), number(1), 3, 0));
    EXPECT_Y(27, 28, 29, 0, 0, 0, 0, 0);

    begin();
    show(load_view(view_of(X, 4, 6, 8, gather), pair(-1, 2), 3, 0));
    EXPECT_Y(0, 0, 0, 0, 19, 20, 21, 0);

    begin();
    store_view(view_of(Y, 2, 3, 3, gather), pair(2, 0), 1, iota(8));
    EXPECT_Y(0, 4, 5, 0, 0, 0, 0, 0, 0);

    // The lanes that an unpadded load leaves undefined are those that the store drops.
    begin();
    ir_value *edge = load_view(view_of(X, 4, 6, 8, unpadded), number(0), 1, 0);
    store_view(view_of(Y, 2, 2, 2, unpadded), number(0), 0, edge);
    EXPECT_Y(4, 5, 12, 13, 0);
}

static void view_faults(void) {
    const struct {
        const ir_type *type;
        int rows, columns, stride, row, column, in_bounds;
        const char *message;
    } cases[] = {
        {&partition, 4, 6, 8, 2, 0, 0, "load of x has index 2, outside the index space 0 to 1"},
        {&partition, 4, 6, 8, 0, -1, 0, "has index -1"},
        {&strided, 4, 6, 8, 0, -1, 0, "has index -1"},
        {&strided, 4, 6, 8, 0, 6, 0, "has index 6"},
        {&gather, 4, 6, 8, 0, -1, 0, "has index -1"},
        {&partition, 0, 6, 8, 0, 0, 0, "needs a positive extent and stride, on axis 0"},
        {&partition, 4, 6, 0, 0, 0, 0, "needs a positive extent and stride"},
        {&partition, 4, 6, -8, 0, 0, 0, "needs a positive extent and stride"},
        {&partition, 4, 6, 8, 0, 1, 2, "marked in bounds, but reaches position 6, on axis 1"},
        {&gather, 4, 6, 8, 4, 0, 1, "marked in bounds, but reaches position 4, on axis 0"},
        {&partition, 4, 7, 8, 0, 1, 0, "x[0, 6] is outside x"},
        {&partition, 6, 6, 8, 2, 0, 0, "x[4, 0] is outside x"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        begin();
        load_view(view_of(X, cases[i].rows, cases[i].columns, cases[i].stride, *cases[i].type),
                  cases[i].type == &gather ? pair(0, cases[i].row) : number(cases[i].row),
                  cases[i].column, cases[i].in_bounds);
        EXPECT(1, cases[i].message);
    }

    begin();
    ir_value *edge = load_view(view_of(X, 4, 6, 8, unpadded), number(0), 1, 0);
    store_view(view_of(Y, 2, 3, 3, unpadded), number(0), 0, edge);
    EXPECT(1, "the value for the store to y is undefined in lane [0, 2]: it comes from a lane "
              "outside the tensor of the unpadded load at k.tile:3:1");

    begin();
    store_view(view_of(Y, 2, 4, 4, gather), pair(1, 1), 0, iota(8));
    EXPECT(1, "race on y[4]: two lanes of this store write it");
}

static void grid_limits(void) {
    begin();
    EXPECT(1 << 24, "the grid has 16777216 blocks along x");
    begin();
    expect_at(__LINE__, 1, 65536, "the grid has 65536 blocks along y");
    begin();
    expect_at(__LINE__, 1, 65535, NULL);
}

// Only a tensor that is written needs memory. The sanitizers end a program that asks for this much.
static void out_of_memory(void) {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    begin();
    regions[Y].shape[0] = INT64_C(1) << 60;
    load(parameter(Y));
    EXPECT(1, NULL);

    begin();
    regions[Y].shape[0] = INT64_C(1) << 60;
    store(parameter(Y), number(1));
    EXPECT(1, "k: the simulator is out of host memory");
#endif
}

int main(void) {
    out_of_memory();
    pointers();
    pointers_from_integers();
    odd_layouts();
    view_values();
    view_faults();
    grid_limits();
    return failures != 0;
}

// Builds small Tile IR kernels by hand, runs them on the simulator, and checks what it reports.
//
// A kernel's parameters are three i32 tensors: the input x[4, 6], whose rows are 8 apart and whose
// elements hold their own offsets, and the outputs y[256] and flag[1], which start as zeros.
#ifndef TEST_SIM_RIG_H
#define TEST_SIM_RIG_H

#include <stdio.h>
#include <stdlib.h>

#include "ir/build.h"
#include "ir/verify.h"
#include "sim/simulator.h"

enum { X, Y, FLAG, TENSOR_COUNT };

// One after another, so that an access past the end of one tensor lands in the next.
static struct {
    alignas(16) int32_t x[32];
    int32_t y[256], flag[1];
} memory;

static ir_context context;
static ir_builder builder, *const b = &builder;
static ctile_region regions[TENSOR_COUNT];
static int line, failures;
// The token that the next access takes, which it then replaces.
static ir_value *token;

static inline void begin(void) {
    context = (ir_context){.memory = arena_create(NULL)};
    builder = (ir_builder){&ir_function_create(&context, "k")->body, NULL};
    for (int i = 0; i < TENSOR_COUNT; i++)
        ir_add_argument(builder.block, ir_pointer_type(&context, SCALAR_I32));
    memset(&memory, 0, sizeof memory);
    for (int i = 0; i < COUNT_OF(memory.x); i++)
        memory.x[i] = i;
    regions[X] = (ctile_region){"x", memory.x, 4, 2, .shape = {4, 6}, .strides = {8, 1}};
    regions[Y] = (ctile_region){"y", memory.y, 4, 1, true, .shape = {256}, .strides = {1}};
    regions[FLAG] = (ctile_region){"flag", memory.flag, 4, 1, true, .shape = {1}, .strides = {1}};
    line = 0;
    token = NULL;
}

static inline void check_at(int at, bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "line %d: %s\n", at, what);
        failures++;
    }
}

static inline sim_report run_at(int at, uint32_t columns, uint32_t rows) {
    ir_build_op(b, IR_RETURN, NULL, 0, NULL);
    const char *malformed = ir_verify(context.memory, builder.block->function);
    check_at(at, !malformed, malformed);
    void *arguments[] = {&regions[X].base, &regions[Y].base, &regions[FLAG].base};
    ctile_call call = {"k",          NULL,         NULL,      {columns, rows, 1},
                       TENSOR_COUNT, TENSOR_COUNT, arguments, regions};
    sim_report report;
    sim_launch(sim_prepare(builder.block->function), &call, &report);
    arena_destroy(context.memory);
    return report;
}

// Runs the kernel. Its message must hold `expected`, or be empty if that is NULL.
static inline void expect_at(int at, uint32_t columns, uint32_t rows, const char *expected) {
    sim_report report = run_at(at, columns, rows);
    check_at(at, expected ? report.status && strstr(report.message, expected) : !report.status,
             report.status ? report.message : "nothing was reported");
}

#define CHECK(condition) check_at(__LINE__, condition, #condition)
#define EXPECT(blocks, expected) expect_at(__LINE__, blocks, 1, expected)
#define EXPECT_Y(...)                                                                              \
    (EXPECT(1, NULL),                                                                              \
     CHECK(!memcmp(memory.y, (int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}))))
#define LIST(...) (ir_value *[]){__VA_ARGS__}, COUNT_OF(((ir_value *[]){__VA_ARGS__}))
#define WITH(...) (&(ir_attributes){__VA_ARGS__})

// An op exactly as given, on the next line of k.tile.
static inline ir_op *raw(ir_opcode code, const ir_type *type, ir_value *const *operands, int count,
                         const ir_attributes *attributes) {
    ir_op *op = ir_build_op(b, code, operands, count, attributes);
    ir_location location = {.file = "k.tile", .line = ++line, .column = 1};
    op->location = arena_copy(context.memory, &location, sizeof location);
    if (type)
        ir_add_result(op, type);
    return op;
}

static inline ir_value *make(ir_opcode code, const ir_type *type, ir_value *const *operands,
                             int count, const ir_attributes *attributes) {
    return ir_result(raw(code, type, operands, count, attributes));
}

static inline const ir_type *like(const ir_value *value, scalar_type element) {
    return ir_tile_type(&context, element, &value->type->shape);
}

static inline ir_value *number(int64_t value) {
    return ir_integer(b, SCALAR_I32, value);
}

static inline ir_value *iota(int64_t length) {
    return ir_lanes(b, SCALAR_I32, 1, 0, length);
}

static inline ir_value *plus(ir_value *x, int64_t y) {
    return ir_binary_with(b, SCALAR_ADD, x, y);
}

static inline ir_value *below(ir_value *x, int64_t y) {
    return ir_binary_with(b, SCALAR_LT, x, y);
}

static inline ir_value *is(ir_value *x, int64_t y) {
    return ir_binary_with(b, SCALAR_EQ, x, y);
}

static inline ir_value *block_id(void) {
    ir_op *op = ir_build_op(b, IR_GET_TILE_BLOCK_ID, NULL, 0, NULL);
    for (int axis = 0; axis < 3; axis++)
        ir_add_result(op, ir_scalar_type(&context, SCALAR_I32));
    return ir_result(op);
}

static inline ir_value *parameter(int tensor) {
    return builder.block->function->body.arguments.items[tensor];
}

static inline ir_value *at(int tensor, ir_value *offsets) {
    ir_value *base = ir_broadcast(b, parameter(tensor), &offsets->type->shape);
    return ir_build(b, IR_OFFSET, base->type, LIST(base, offsets), NULL);
}

static inline ir_value *chain(ir_op *op) {
    token = ir_add_result(op, ir_token_type(&context));
    return ir_result(op);
}

static inline ir_value *load_with(ir_value *pointers, ir_value *mask, ir_value *pad) {
    return chain(raw(IR_LOAD_PTR, like(pointers, pointers->type->element),
                     LIST(pointers, mask, pad, token), NULL));
}

static inline ir_value *load(ir_value *pointers) {
    return load_with(pointers, NULL, NULL);
}

static inline void store_with(ir_value *pointers, ir_value *value, ir_value *mask,
                              ir_ordering ordering) {
    value = ir_broadcast(b, value, &pointers->type->shape);
    chain(raw(IR_STORE_PTR, NULL, LIST(pointers, value, mask, token),
              WITH(.ordering = ordering, .scope = ordering ? IR_SCOPE_DEVICE : 0)));
}

static inline void store(ir_value *pointers, ir_value *value) {
    store_with(pointers, value, NULL, IR_WEAK);
}

// Stores a tile's lanes to the start of y.
static inline void show(ir_value *tile) {
    ir_shape flat = {1, {ir_shape_lanes(&tile->type->shape)}};
    store(at(Y, iota(flat.sizes[0])), ir_reshape(b, tile, &flat));
}

static inline ir_value *atomic(ir_value *pointers, int64_t value, ir_value *mask, ir_atomic mode,
                               ir_ordering ordering, ir_scope scope) {
    const ir_type *type = like(pointers, SCALAR_I32);
    return chain(raw(IR_ATOMIC_RMW, type, LIST(pointers, ir_constant(b, type, value), mask, token),
                     WITH(.atomic = mode, .ordering = ordering, .scope = scope)));
}

// Builds in the op's first region from here on.
static inline ir_block *enter(ir_op *op) {
    return builder.block = ir_add_region(op);
}

static inline void leave(ir_opcode terminator, ir_value *const *operands, int count) {
    ir_build_op(b, terminator, operands, count, NULL);
    builder.block = builder.block->owner->block;
}

static inline void begin_if(ir_value *condition) {
    ir_op *op = raw(IR_IF, NULL, &condition, 1, NULL);
    enter(op);
    ir_add_region(op);
}

#endif

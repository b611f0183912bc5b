// The verifier names what is wrong with IR that a faulty pass could make.
#include "ir/verify.h"

#include <stdio.h>

#include "ir/build.h"

static ir_context context;
static ir_builder builder;
static int failures;

static ir_op *append(ir_opcode code, ir_value *x, ir_value *y, const ir_type *result) {
    ir_op *op = ir_build_op(&builder, code, (ir_value *[]){x, y}, (x != NULL) + (y != NULL), NULL);
    if (result)
        ir_add_result(op, result);
    return op;
}

static const ir_type *tile(scalar_type element, int64_t length) {
    return ir_tile_type(&context, element, &(ir_shape){1, {length}});
}

static ir_value *zeros(scalar_type element, int64_t length) {
    return ir_constant(&builder, tile(element, length), 0);
}

// Ends the function, checks its fault, and starts another.
static void expect(const char *words) {
    if (builder.block) {
        builder.block = &builder.block->function->body;
        append(IR_RETURN, NULL, NULL, NULL);
        const char *fault = ir_verify(context.memory, builder.block->function);
        if (words ? !fault || !strstr(fault, words) : fault != NULL) {
            fprintf(stderr, "expected '%s', but got '%s'\n", words ? words : "",
                    fault ? fault : "");
            failures++;
        }
    }
    builder.block = &ir_function_create(&context, "f")->body;
}

// Leaves the builder in the first region of an `if`.
static ir_op *enter_if(void) {
    ir_op *branch = append(IR_IF, ir_bool(&builder, true), NULL, NULL);
    builder.block = ir_add_region(branch);
    ir_add_region(branch);
    return branch;
}

static void check_structure(void) {
    ir_op *branch = enter_if();
    ir_value *inner = zeros(SCALAR_I32, 4);
    append(IR_YIELD, NULL, NULL, NULL);
    builder.block = branch->block;
    append(IR_ABSI, inner, NULL, inner->type);
    expect("not in scope");

    append(IR_ABSI, inner, NULL, inner->type);
    expect("another function's");

    enter_if();
    append(IR_YIELD, NULL, NULL, NULL);
    expect(NULL);

    enter_if();
    expect("no terminator");

    enter_if();
    append(IR_YIELD, zeros(SCALAR_I32, 4), NULL, NULL);
    expect("do not match");

    enter_if();
    append(IR_CONTINUE, NULL, NULL, NULL);
    expect("not in a loop");

    append(IR_GRID, NULL, NULL, NULL);
    expect("high level");
}

static void check_types(void) {
    const struct {
        ir_opcode code;
        const ir_type *x, *y, *result;
        const char *fault;
    } cases[] = {
        {IR_ADDI, tile(SCALAR_I32, 4), NULL, tile(SCALAR_I32, 4), "number of operands"},
        {IR_ADDI, tile(SCALAR_I32, 4), tile(SCALAR_I32, 8), tile(SCALAR_I32, 4), "must be equal"},
        {IR_NEGF, tile(SCALAR_TF32, 4), NULL, tile(SCALAR_TF32, 4), "expected f16"},
        {IR_CMPI, tile(SCALAR_I8, 4), tile(SCALAR_I8, 4), tile(SCALAR_I1, 2), "shapes differ"},
        {IR_EXP, tile(SCALAR_F32, 4), NULL, tile(SCALAR_F32, 4), "attribute"},
        {IR_EXTI, tile(SCALAR_I32, 4), NULL, tile(SCALAR_I8, 4), "wider"},
        {IR_BITCAST, tile(SCALAR_I32, 4), NULL, tile(SCALAR_F16, 4), "widths differ"},
        {IR_BROADCAST, tile(SCALAR_I32, 4), NULL, tile(SCALAR_I32, 1), "does not follow"},
        {IR_RESHAPE, tile(SCALAR_I32, 4), NULL, tile(SCALAR_I32, 8), "does not follow"},
        {IR_CAT, tile(SCALAR_I32, 4), tile(SCALAR_I32, 4), tile(SCALAR_I32, 8), NULL},
        {IR_PACK, tile(SCALAR_I32, 4), NULL, tile(SCALAR_I8, 8), "sizes in bytes"},
        {IR_IOTA, NULL, NULL, tile(SCALAR_I8, 512), "count its lanes"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        append(cases[i].code, cases[i].x ? ir_constant(&builder, cases[i].x, 0) : NULL,
               cases[i].y ? ir_constant(&builder, cases[i].y, 0) : NULL, cases[i].result);
        expect(cases[i].fault);
    }
}

int main(void) {
    context.memory = arena_create(NULL);
    expect(NULL);
    check_structure();
    check_types();
    arena_destroy(context.memory);
    return failures != 0;
}

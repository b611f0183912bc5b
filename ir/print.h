// Prints IR of either level as text, in the syntax of Tile IR's `cuda_tile` dialect.
#ifndef IR_PRINT_H
#define IR_PRINT_H

#include <stdio.h>

#include "ir/ir.h"

// Bytecode may give a function different hints for each target.
typedef struct ir_target_hints {
    int architecture;
    ir_hints hints;
    const struct ir_target_hints *next;
} ir_target_hints;

// Zeroed options are the defaults, and so is NULL.
typedef struct {
    int architecture;               // 90 files the hints under sm_90; 0 files them under `default`
    bool locations;                 // ends each op with its source line and call sites
    const ir_target_hints *targets; // printed in place of the function's own hints
} ir_print_options;

void ir_print_function(FILE *out, const ir_function *function, const ir_print_options *options);
// One op, without its regions or a line's end. It need not be valid.
void ir_print_op(FILE *out, const ir_op *op);

void ir_print_value(FILE *out, const ir_value *value);
void ir_print_type(FILE *out, const ir_type *type);
const char *ir_element_name(const ir_type *type);
// One lane of a tile of this type.
void ir_print_number(FILE *out, const ir_type *type, uint64_t bits);
void ir_print_string(FILE *out, const char *text);

#endif

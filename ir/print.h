// Prints IR of either level as text, in the syntax of Tile IR's `cuda_tile` dialect.
#ifndef IR_PRINT_H
#define IR_PRINT_H

#include <stdio.h>

#include "ir/ir.h"

// Zeroed options are the defaults, and so is NULL.
typedef struct {
    int architecture; // 90 files the hints under sm_90; 0 files them under `default`
    bool locations;   // ends each op with its source line and call sites
} ir_print_options;

void ir_print_function(FILE *out, const ir_function *function, const ir_print_options *options);
void ir_print_type(FILE *out, const ir_type *type);

#endif

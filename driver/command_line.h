// ctilec's command line.
#ifndef DRIVER_COMMAND_LINE_H
#define DRIVER_COMMAND_LINE_H

#include "driver/options.h"

typedef enum {
    PRODUCT_NOTHING,
    PRODUCT_AST,
    PRODUCT_IR,
    PRODUCT_MLIR,
    PRODUCT_BYTECODE,
    PRODUCT_CUBIN,
    PRODUCT_STUB,
    PRODUCT_LIBRARY,
} ctilec_product;

typedef struct {
    const char *input; // NULL once --help or --version has been answered
    ctilec_product product;
    const char *output;  // NULL for standard output
    const char *depfile; // NULL for none
    const char *depfile_target;
    bool explain;
    pipeline_options pipeline;
} ctilec_options;

driver_status command_line_parse(arena *memory, int count, char **arguments,
                                 ctilec_options *options);

#endif

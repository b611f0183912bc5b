// ctilec's command line.
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include "driver/pipeline.h"

typedef enum {
    PRODUCT_NOTHING,
    PRODUCT_AST,
    PRODUCT_IR,
    PRODUCT_MLIR,
    PRODUCT_BYTECODE,
    PRODUCT_CUBIN,
    PRODUCT_STUB,
    PRODUCT_LIBRARY,
} options_product;

typedef struct {
    const char *input; // NULL once --help or --version has been answered
    options_product product;
    const char *output;  // NULL for standard output
    const char *depfile; // NULL for none
    const char *depfile_target;
    bool explain;
    pipeline_options pipeline;
} ctilec_options;

driver_status options_parse(arena *memory, int count, char **arguments, ctilec_options *options);

// For other tools that take these options too.
driver_status options_parse_architectures(arena *memory, const char *list,
                                          pipeline_options *options);
driver_status options_parse_lowering(const char *name, pipeline_options *options);

#endif

// The shapes that a command line asks for.
#ifndef TUNER_SHAPES_H
#define TUNER_SHAPES_H

#include "tuner/command.h"

typedef struct {
    process_words words;  // the arguments, with one plain number for each extent
    tuning_range *ranges; // by extent; one that was not given has no name
} tuner_shape;

typedef VECTOR(tuner_shape) tuner_shapes;

driver_status tuner_expand_shapes(arena *memory, const ir_signature *signature,
                                  const process_words *words, tuner_shapes *shapes);

#endif

// Single elements of host arrays: reading, converting, parsing and printing. An element is its
// bits, zero-extended.
#ifndef RUNNER_ELEMENTS_H
#define RUNNER_ELEMENTS_H

#include <stdio.h>

#include "runtime/types.h"

static inline uint64_t element_get(ctile_type type, const void *array, int64_t index) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array + index * ctile_types[type].bytes, ctile_types[type].bytes);
    return type == CTILE_TYPE_BOOL ? bits != 0 : bits;
}

static inline void element_set(ctile_type type, void *array, int64_t index, uint64_t bits) {
    memcpy((char *)array + index * ctile_types[type].bytes, &bits, ctile_types[type].bytes);
}

static inline bool element_is_float(ctile_type type) {
    return scalar_is_float(ctile_types[type].scalar);
}

double element_to_double(ctile_type type, uint64_t bits);
// As a cast in the language.
uint64_t element_convert(ctile_type from, ctile_type to, uint64_t bits);
// True for the text of any number, and for true and false.
bool element_is_number(const char *text);
// False unless the text is a whole number that fits `width` bits.
bool element_parse_integer(const char *text, int width, bool is_signed, uint64_t *bits);
// False unless the text is a value of the type.
bool element_parse(ctile_type type, const char *text, uint64_t *bits);
// A float gets the fewest digits that identify it.
void element_print(FILE *out, ctile_type type, uint64_t bits);

#endif

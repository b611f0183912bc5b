// What the reader's files share. Any fault in the bytes leaves through reader_fail.
#ifndef CODEGEN_BYTECODE_READER_H
#define CODEGEN_BYTECODE_READER_H

#include <setjmp.h>

#include "codegen/bytecode/format.h"

typedef struct reader reader;

typedef struct {
    reader *state;
    const uint8_t *at, *end;
} cursor;

typedef struct {
    const char *noun;
    int count;
    cursor *entries;
    const void **decoded; // each entry is decoded once, when it is first used
} input_table;

struct reader {
    ir_context *context;
    arena *scratch;
    const uint8_t *start;
    bool allows_foreign;
    int version;
    jmp_buf on_failure;
    const char *failure;

    input_table strings, types, constants, debug;
    map dense_constants;
    cursor place_starts, places;
    size_t parameter_budget;

    ir_values in_scope; // by number
    cursor next_places; // of the function being read
};

[[gnu::format(printf, 2, 3), noreturn]]
void reader_fail(const cursor *in, const char *format, ...);

// Splits off the next `size` bytes.
cursor get_bytes(cursor *in, uint64_t size);
uint64_t get_fixed(cursor *in, int width);
uint64_t get_varint(cursor *in);
int64_t get_signed(cursor *in);
// A varint from 0 to `most`.
int get_bounded(cursor *in, int most, const char *what);
// The number of some things that follow, each of at least a byte.
int get_count(cursor *in);
// A count of at most IR_MAX_RANK, which it gives, and that many signed numbers.
int get_list(cursor *in, int width, int64_t *numbers);
int get_axes(cursor *in, int8_t *axes);
void get_padding(cursor *in, uint64_t alignment);
// The bytes of a counted, padded array.
cursor get_array(cursor *in, int width);
input_table get_table(cursor *in, int offset_width, const char *noun);
int get_index(cursor *in, const input_table *table);
const char *get_string(cursor *in);

// As a scalar tile.
const ir_type *get_element(cursor *in);
const ir_type *get_type(cursor *in);
void get_parameters(cursor *in, ir_function *function);

// Reads one target's dictionary into `values`, by hint, and gives its architecture or 0.
int get_target_hints(cursor *in, int *values);
void get_field(cursor *in, ir_op *op, const ir_field *field);

// Selects the list of places that a function's header names.
void get_place_list(cursor *in);
const ir_location *next_location(reader *state);
void get_body(cursor *in, ir_function *function);

#endif

// What the writer's files share: byte buffers, and the tables that entries are interned in.
#ifndef CODEGEN_BYTECODE_WRITER_H
#define CODEGEN_BYTECODE_WRITER_H

#include "codegen/bytecode/format.h"

typedef struct {
    arena *memory;
    VECTOR(uint8_t) bytes;
} buffer;

typedef struct {
    buffer data;
    VECTOR(int) offsets;
    map indices; // an entry's bytes to one more than its index
} output_table;

typedef struct bytecode_writer {
    arena *memory;
    bytecode_options options;
    buffer functions;
    int function_count;
    VECTOR(int) place_starts, places; // a list for each function with source lines
    output_table strings, types, constants, debug;
    map type_indices;

    // The rest is for the function being written.
    arena *scratch;
    VECTOR(const ir_location *) locations; // its own, then its ops'
    int *numbers;                          // of its values, by id
    int next_number;
} writer;

static inline void put_byte(buffer *out, unsigned byte) {
    VECTOR_PUSH(out->memory, &out->bytes, (uint8_t)byte);
}

void put_bytes(buffer *out, const void *data, size_t size);
void put_varint(buffer *out, uint64_t number);
void put_signed(buffer *out, int64_t number);
void put_fixed(buffer *out, uint64_t number, int width);
void put_padding(buffer *out, int alignment);

// An entry is put at the end of the table's data. Closing it gives its index, or drops it and gives
// the index of an equal one.
int close_entry(output_table *table, int start);
int intern_string(writer *state, const char *text);
int intern_element(writer *state, scalar_type element);
int intern_type(writer *state, const ir_type *type);
int intern_function_type(writer *state, const ir_function *function);

// `values` has one for each hint, and zero leaves it out.
void put_hints(writer *state, buffer *out, int architecture, const int *values);
// The block's ops, without its arguments' types or a count.
void put_ops(writer *state, buffer *out, const ir_block *block);

#endif

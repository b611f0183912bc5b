// The parts of the pass that lowers packed tensors.
#ifndef IR_PASSES_PACKING_H
#define IR_PASSES_PACKING_H

#include "ir/analysis/access.h"
#include "ir/passes/fields.h"

// A tile of narrow values, held as the words that they fill along one of its axes.
typedef struct {
    ir_value *words;
    int axis, bits;
    bool is_signed;
    bool is_exact; // the values are the fields, extended; else they only share their low bits
} packed_tile;

// packing_tiles.c
ir_value *tile_unpack(ir_builder *builder, const packed_tile *tile);
// To f16, bf16 or f32, with no conversion instructions.
ir_value *tile_unpack_floats(ir_builder *builder, const packed_tile *tile, scalar_type element);
ir_value *tile_pack(ir_builder *builder, ir_value *values, int axis, int bits);
// The same values, packed along another axis, which must be whole words long.
ir_value *tile_repack(ir_builder *builder, const packed_tile *tile, int axis);

// An access to a packed tensor. Its tensor already holds words; the rest still counts values.
typedef struct {
    ir_access access;
    const ir_argument *argument;
    ir_value *length; // of a line, in values
} packed_access;

// A guard that may fall within a word.
typedef struct {
    linear slack; // of each word's first field
    bool rises;   // with each later field
} word_cut;

// An access whose lanes fill whole words along one axis of its tile.
typedef struct {
    ir_access words; // on for each word with a lane that is on; it has no value yet
    int axis, bits;
    VECTOR(word_cut) cuts;
    word_cut line_end;
    bool is_irregular; // the mask has guards that are not in `words` or `cuts`
} word_run;

// packing_runs.c. False when the access is no such run.
bool run_find(ir_builder *builder, const packed_access *packed, word_run *run);
// For each word that is on, ones in the fields that pass the cut, or all of the cuts.
ir_value *run_cut_ones(ir_builder *builder, const word_run *run, const word_cut *cut);
ir_value *run_ones(ir_builder *builder, const word_run *run);
// True when the lanes that are off, in words that are on, are all past the end of their line.
bool run_fills_words(const ir_builder *builder, const word_run *run);
// How many words a line of `length` values takes.
ir_value *line_words(ir_builder *builder, ir_value *length, int bits);

#endif

// Cuts tiles into equal parts along their rows.
#ifndef IR_PASSES_ROW_PARTS_H
#define IR_PASSES_ROW_PARTS_H

#include "ir/passes/rows.h"

enum { MOST_ROW_PARTS = 16 };

typedef struct {
    int64_t length, part_lanes;
    int kept; // no access may reach the parts after these
} row_cut;

// Keeps the parts that some access can reach.
row_cut row_cut_choose(const ir_function *kernel, arena *memory, int64_t length,
                       int64_t part_lanes);
// NULL unless that replaces some accesses, and repeats none.
ir_function *row_parts_rewrite(const ir_function *kernel, arena *memory, row_cut cut);

#endif

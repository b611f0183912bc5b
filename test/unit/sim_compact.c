// An access by rows of pointers gives the values and the faults that it gives lane by lane.
#include "test/unit/Inputs/sim_rig.h"

enum { ROWS = 4, LENGTH = 8, LANES = ROWS * LENGTH };

static unsigned state;
static bool expands;

static int pick(int count) {
    return rand_r(&state) % count;
}

// Mostly small, and else near where an offset or an address wraps.
static uint64_t pick_offset(int below) {
    static const int bits[] = {31, 32, 44, 59, 61, 62, 63};
    uint64_t far = pick(16) ? 0 : UINT64_C(1) << bits[pick(COUNT_OF(bits))];
    return pick(2) ? pick(below) + far : pick(below) - far;
}

static ir_value *table(scalar_type type, int rows, int length, uint64_t *lanes) {
    for (int i = 0; i < rows * length; i++)
        lanes[i] = scalar_wrap(type, lanes[i]);
    return make(IR_CONSTANT, ir_tile_type(&context, type, &(ir_shape){2, {rows, length}}), NULL, 0,
                WITH(.data = arena_copy(context.memory, lanes, rows * length * sizeof *lanes)));
}

// A reshape needs every lane of its operand.
static ir_value *spread(ir_value *tile) {
    ir_type whole = *tile->type;
    whole.shape = (ir_shape){2, {ROWS, LENGTH}};
    tile = make(IR_BROADCAST, ir_intern_type(&context, &whole), &tile, 1, NULL);
    return expands ? ir_add_result(ir_build_op(b, IR_RESHAPE, &tile, 1, NULL), tile->type) : tile;
}

// Rows that step evenly, but for one lane now and then.
static ir_value *pick_offsets(int rows, int length) {
    uint64_t lanes[LANES], first = pick_offset(3), stride = pick(2) ? LENGTH : pick_offset(20);
    uint64_t step = pick(2) ? 1 : pick_offset(4) - 1;
    for (int i = 0; i < rows * length; i++)
        lanes[i] = first + i / length * stride + i % length * step;
    lanes[pick(rows * length)] += !pick(8);
    return table(pick(2) ? SCALAR_I32 : SCALAR_I64, rows, length, lanes);
}

static ir_value *pick_mask(int rows, int length) {
    uint64_t lanes[LANES];
    int kind = pick(4), end = pick(rows * length);
    for (int i = 0; i < rows * length; i++)
        lanes[i] = kind == 0 ? pick(2) : kind > 1 || i < end;
    return spread(table(SCALAR_I1, rows, length, lanes));
}

static ir_value *moved(ir_value *pointers, ir_value *offsets) {
    return make(IR_OFFSET, pointers->type, LIST(pointers, offsets), NULL);
}

static void pick_access(int tensor, bool stores) {
    ir_value *pointers = spread(at(tensor, pick_offsets(ROWS, 1)));
    for (int count = pick(5) ? 1 : 2 * pick(2); count; count--)
        pointers = moved(pointers, spread(pick_offsets(pick(4) ? 1 : ROWS, LENGTH)));
    ir_value *mask = pick(4) ? pick_mask(1, LENGTH) : NULL;
    if (mask && pick(2))
        mask = make(IR_ANDI, mask->type, LIST(pick_mask(ROWS, 1), mask), NULL);
    ir_value *lanes = ir_reshape(b, plus(iota(LANES), 100), &pointers->type->shape);
    if (stores) {
        store_with(pointers, lanes, mask, pick(2) ? IR_WEAK : IR_RELAXED);
        return;
    }
    ir_value *loaded = load_with(pointers, mask, mask && pick(4) ? lanes : NULL);
    if (mask && pick(2))
        loaded = ir_select(b, mask, loaded, plus(lanes, 50));
    store(at(Y, plus(lanes, 100)), loaded);
}

static sim_report run_random_kernel(unsigned seed) {
    state = seed;
    begin();
    regions[X].shape[1] = pick(2) ? 6 : 8;
    pick_access(pick(8) ? Y : X, true);
    token = pick(4) ? token : NULL;
    pick_access(pick(2) ? X : Y, false);
    return run_at(__LINE__, 1, 1);
}

int main(void) {
    static const char *const faults[] = {"is outside", "read-only", "two lanes", "no token",
                                         "undefined"};
    int passes = 0, seen[COUNT_OF(faults)] = {0};
    for (unsigned seed = 0; seed < 20000; seed++) {
        expands = true;
        sim_report expected = run_random_kernel(seed);
        typeof(memory) expected_memory = memory;
        expands = false;
        sim_report found = run_random_kernel(seed);
        check_at(__LINE__, !strcmp(found.message, expected.message), found.message);
        CHECK(!memcmp(memory.y, expected_memory.y, sizeof memory.y));
        passes += !found.status;
        for (int i = 0; i < COUNT_OF(faults); i++)
            seen[i] += strstr(found.message, faults[i]) != NULL;
    }
    CHECK(passes > 1000);
    for (int i = 0; i < COUNT_OF(faults); i++)
        check_at(__LINE__, seen[i] > 10, faults[i]);
    return failures != 0;
}

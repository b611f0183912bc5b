// Offsets, loads, stores and atomics through tiles of pointers.
#include "sim/box.h"
#include "sim/compact.h"
#include "sim/memory.h"
#include "sim/ops.h"

// Pointers that are not rows count as rows of one lane.
typedef struct {
    sim_access access;
    const uint64_t *addresses; // one a row
    const uint8_t *mask;       // NULL if every lane is on
    int64_t lanes;
    int row_bits; // of a lane's number, which count within its row
    int64_t step; // in bytes, along a row
} pointer_access;

// Lanes that are all on, and whose addresses are one step apart.
typedef struct {
    int64_t first, end;
    uint64_t address;
} lane_run;

void sim_run_offset(sim_machine *machine, const ir_op *op) {
    if (sim_offset_rows(machine, op))
        return;
    sim_expand(machine, ir_operand(op, 0));
    sim_run_lanewise(machine, op);
}

static void require_defined(sim_machine *machine, const sim_access *access, int index,
                            const uint8_t *mask, const char *role) {
    sim_require_defined_for(machine, access, sim_operand(machine, access->op, index),
                            ir_operand(access->op, index)->type, mask, role);
}

static pointer_access begin(sim_machine *machine, const ir_op *op, int mask_index) {
    const sim_value *pointers = sim_operand(machine, op, 0);
    const sim_value *mask = sim_operand(machine, op, mask_index);
    pointer_access tile = {.access = sim_begin_access(machine, op), .lanes = pointers->lanes};
    tile.addresses = pointers->data;
    tile.step = tile.access.element_bytes;
    if (pointers->is_rows) {
        const sim_rows *rows = pointers->data;
        tile.addresses = rows->starts;
        tile.row_bits = __builtin_ctzll(rows->length);
        tile.step = rows->step;
    }
    if (mask) {
        require_defined(machine, &tile.access, mask_index, NULL, "mask");
        tile.mask = memchr(mask->data, 0, mask->lanes) ? mask->data : NULL;
    }
    require_defined(machine, &tile.access, 0, tile.mask, "address");
    for (int index = 1; index < mask_index; index++)
        require_defined(machine, &tile.access, index, tile.mask, "value");
    return tile;
}

static bool is_on(const pointer_access *tile, int64_t lane) {
    return !tile->mask || tile->mask[lane];
}

static uint64_t address_of(const pointer_access *tile, int64_t lane) {
    int64_t row = lane >> tile->row_bits;
    return tile->addresses[row] + (uint64_t)(lane - (row << tile->row_bits)) * tile->step;
}

static bool has_adjacent_lanes(const pointer_access *tile) {
    return tile->step == tile->access.element_bytes;
}

// Moves to the next run, if there is one. Adjacent addresses carry a run over the end of a row.
static bool next_run(const pointer_access *tile, lane_run *run) {
    int64_t lane = run->end;
    while (lane < tile->lanes && !is_on(tile, lane))
        lane++;
    if (lane == tile->lanes)
        return false;
    *run = (lane_run){.first = lane, .address = address_of(tile, lane)};
    do {
        int64_t row_end = ((lane >> tile->row_bits) + 1) << tile->row_bits;
        const uint8_t *off =
            tile->mask && tile->row_bits ? memchr(tile->mask + lane, 0, row_end - lane) : NULL;
        lane = off ? off - tile->mask : row_end;
    } while (lane < tile->lanes && is_on(tile, lane) && has_adjacent_lanes(tile) &&
             address_of(tile, lane) == run->address + (lane - run->first) * tile->step);
    run->end = lane;
    return true;
}

static void touch_runs(sim_machine *machine, pointer_access *tile) {
    sim_access *access = &tile->access;
    int bytes = access->element_bytes;
    for (lane_run run = {0}; next_run(tile, &run);) {
        sim_require_aligned(machine, access, run.address);
        if (has_adjacent_lanes(tile))
            sim_touch(machine, access, run.address, (run.end - run.first) * bytes);
        else if (!sim_is_plain_read(access, run.address) ||
                 !sim_is_plain_read(access, address_of(tile, run.end - 1)))
            for (int64_t lane = run.first; lane < run.end; lane++)
                sim_touch(machine, access, address_of(tile, lane), bytes);
    }
}

// One pass for a whole load of a dense input, however its lanes are scattered. It makes no
// comparisons, so that it vectorises: an offset that is out of range sets the top bit.
static bool is_plain_gather(const pointer_access *tile) {
    if (tile->row_bits || !sim_reads_input(&tile->access))
        return false;
    uint64_t bytes = tile->access.element_bytes, lowest = tile->access.tensor->lowest;
    uint64_t last = tile->access.tensor->run - bytes, offsets = 0, addresses = 0;
    for (int64_t lane = 0; lane < tile->lanes; lane++) {
        uint64_t address = is_on(tile, lane) ? tile->addresses[lane] : lowest;
        offsets |= (address - lowest) | (last - (address - lowest));
        addresses |= address;
    }
    return !(offsets >> 63) && !(addresses % bytes);
}

static inline void load_lanes(int bytes, const pointer_access *tile, void *restrict values,
                              const void *pad) {
    for (int64_t lane = 0; lane < tile->lanes; lane++)
        sim_set_lane(values, bytes, lane,
                     is_on(tile, lane) ? sim_lane((const void *)tile->addresses[lane], bytes, 0)
                     : pad             ? sim_lane(pad, bytes, lane)
                                       : 0);
}

static inline void store_lanes(int bytes, const pointer_access *tile, const void *values) {
    for (int64_t lane = 0; lane < tile->lanes; lane++)
        if (is_on(tile, lane))
            sim_set_lane((void *)tile->addresses[lane], bytes, 0, sim_lane(values, bytes, lane));
}

SIM_SPECIALIZED static void load(const pointer_access *tile, char *values, const void *pad) {
    int bytes = tile->access.element_bytes;
    if (!tile->row_bits) {
        SIM_BY_WIDTH(load_lanes, bytes, tile, values, pad);
        return;
    }
    if (tile->mask && pad)
        memcpy(values, pad, tile->lanes * bytes);
    else if (tile->mask)
        memset(values, 0, tile->lanes * bytes);
    for (lane_run run = {0}; next_run(tile, &run);)
        sim_copy_row(bytes, values + run.first * bytes, 1, (const void *)run.address,
                     tile->step / bytes, run.end - run.first);
}

SIM_SPECIALIZED static void store(const pointer_access *tile, const char *values) {
    int bytes = tile->access.element_bytes;
    if (!tile->row_bits) {
        SIM_BY_WIDTH(store_lanes, bytes, tile, values);
        return;
    }
    for (lane_run run = {0}; next_run(tile, &run);)
        sim_copy_row(bytes, (void *)run.address, tile->step / bytes, values + run.first * bytes, 1,
                     run.end - run.first);
}

// The lanes that are off are as defined as the pad, which may be NULL.
static uint8_t *undefined_lanes(sim_machine *machine, const pointer_access *tile,
                                const sim_value *pad) {
    if (!tile->mask || (pad && !pad->undefined))
        return NULL;
    uint8_t source = machine->program->steps[tile->access.op->id].source;
    uint8_t *marks = sim_allocate(machine, tile->lanes);
    for (int64_t lane = 0; lane < tile->lanes; lane++)
        marks[lane] = tile->mask[lane] ? 0 : pad ? pad->undefined[lane] : source;
    return marks;
}

void sim_run_load_pointers(sim_machine *machine, const ir_op *op) {
    pointer_access tile = begin(machine, op, 1);
    if (!is_plain_gather(&tile))
        touch_runs(machine, &tile);
    const sim_value *pad = sim_operand(machine, op, 2);
    sim_value result = sim_new_result(machine, op);
    load(&tile, result.data, pad ? pad->data : NULL);
    result.undefined = undefined_lanes(machine, &tile, pad);
    sim_end_access(machine, &tile.access, &result);
}

void sim_run_store_pointers(sim_machine *machine, const ir_op *op) {
    pointer_access tile = begin(machine, op, 2);
    touch_runs(machine, &tile);
    store(&tile, sim_operand(machine, op, 1)->data);
    machine->memory_changes++;
    sim_end_access(machine, &tile.access, NULL);
}

// Tile IR gives the lanes that a compare-and-swap leaves out their expected values.
void sim_run_atomic(sim_machine *machine, const ir_op *op) {
    pointer_access tile = begin(machine, op, op->operands.count - 2);
    int bytes = tile.access.element_bytes;
    sim_value result = sim_new_result(machine, op);
    result.undefined = undefined_lanes(
        machine, &tile, op->code == IR_ATOMIC_CAS ? sim_operand(machine, op, 1) : NULL);
    memcpy(result.data, sim_operand(machine, op, 1)->data, tile.lanes * bytes);
    for (int64_t lane = 0; lane < tile.lanes; lane++)
        if (is_on(&tile, lane))
            sim_set_lane(result.data, bytes, lane,
                         sim_update(machine, &tile.access, tile.addresses[lane], lane));
    sim_end_access(machine, &tile.access, &result);
}

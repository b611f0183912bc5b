// Loads, stores and atomics through tiles of pointers.
#include "sim/memory.h"
#include "sim/ops.h"

typedef struct {
    sim_access access;
    const uint64_t *addresses;
    const uint8_t *mask; // NULL if every lane is on
    int64_t lanes;
} pointer_access;

static void require_defined(sim_machine *machine, const sim_access *access, int index,
                            const uint8_t *mask, const char *role) {
    sim_require_defined_for(machine, access, sim_operand(machine, access->op, index),
                            ir_operand(access->op, index)->type, mask, role);
}

static pointer_access begin(sim_machine *machine, const ir_op *op, int mask_index) {
    const sim_value *pointers = sim_operand(machine, op, 0);
    const sim_value *mask = sim_operand(machine, op, mask_index);
    pointer_access tile = {sim_begin_access(machine, op), pointers->data, NULL, pointers->lanes};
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

// Checks lanes with adjacent addresses together.
static void touch_lanes(sim_machine *machine, pointer_access *tile) {
    int bytes = tile->access.element_bytes;
    for (int64_t first = 0, end; first < tile->lanes; first = end) {
        end = first + 1;
        if (!is_on(tile, first))
            continue;
        while (end < tile->lanes && is_on(tile, end) &&
               tile->addresses[end] == tile->addresses[end - 1] + bytes)
            end++;
        sim_require_aligned(machine, &tile->access, tile->addresses[first]);
        sim_touch(machine, &tile->access, tile->addresses[first], (end - first) * bytes);
    }
}

// One pass for a whole load of a dense input, however its lanes are scattered. It makes no
// comparisons, so that it vectorises: an offset that is out of range sets the top bit.
static bool is_plain_read(const pointer_access *tile) {
    if (!sim_reads_input(&tile->access))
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

SIM_SPECIALIZED static void load(const pointer_access *tile, void *values, const void *pad) {
    SIM_BY_WIDTH(load_lanes, tile->access.element_bytes, tile, values, pad);
}

SIM_SPECIALIZED static void store(const pointer_access *tile, const void *values) {
    SIM_BY_WIDTH(store_lanes, tile->access.element_bytes, tile, values);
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
    if (!is_plain_read(&tile))
        touch_lanes(machine, &tile);
    const sim_value *pad = sim_operand(machine, op, 2);
    sim_value result = sim_new_result(machine, op);
    load(&tile, result.data, pad ? pad->data : NULL);
    result.undefined = undefined_lanes(machine, &tile, pad);
    sim_end_access(machine, &tile.access, &result);
}

void sim_run_store_pointers(sim_machine *machine, const ir_op *op) {
    pointer_access tile = begin(machine, op, 2);
    touch_lanes(machine, &tile);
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

// What every load, store and atomic goes through: its bounds, its alignment and its token.
#include "sim/memory.h"

#include <inttypes.h>

const char *sim_access_name(const ir_op *op) {
    return !ir_has_trait(op, IR_WRITES) ? "load" : ir_has_trait(op, IR_READS) ? "atomic" : "store";
}

const char *sim_access_text(sim_machine *machine, const sim_access *access) {
    const char *name = sim_access_name(access->op);
    if (!access->tensor)
        return sim_text(machine, "the %s", name);
    return sim_text(machine, "the %s %s %s", name,
                    ir_has_trait(access->op, IR_WRITES) ? "to" : "of",
                    access->tensor->region->name);
}

sim_access sim_begin_access(sim_machine *machine, const ir_op *op) {
    const ir_value *root = machine->program->roots[sim_address_of(op)->id];
    const sim_value *token = sim_operand(machine, op, op->operands.count - 1);
    return (sim_access){
        .op = op,
        .tensor = root ? machine->root_tensors[root->index] : NULL,
        .element_bytes = scalar_bytes(sim_address_of(op)->type->element),
        .after = token ? token->data : NULL,
    };
}

void sim_end_access(sim_machine *machine, sim_access *access, const sim_value *loaded) {
    const ir_values *results = &access->op->results;
    if (loaded) {
        // Memory may hold any byte where a bool is.
        uint8_t *bytes = loaded->data;
        if (results->items[0]->type->element == SCALAR_I1)
            for (int64_t lane = 0; lane < loaded->lanes; lane++)
                bytes[lane] = bytes[lane] != 0;
        sim_define(machine, results->items[0], *loaded);
    }
    sim_order *order = access->acquired;
    sim_order_merge(machine, &order, access->after);
    if (access->key)
        sim_order_add(machine, &order, access->key);
    sim_define(machine, results->items[results->count - 1], (sim_value){.data = order});
}

// Prefers one that can be written, since the same bytes may be an input too.
const sim_tensor *sim_find_tensor(const sim_machine *machine, const sim_access *access,
                                  uint64_t address) {
    const sim_tensor *found = NULL;
    int64_t position;
    if (access->tensor)
        return sim_locate(access->tensor, address, &position) ? access->tensor : NULL;
    for (int i = 0; i < machine->call->region_count; i++) {
        const sim_tensor *tensor = &machine->tensors[i];
        if ((!found || tensor->region->is_writable) && sim_locate(tensor, address, &position))
            found = tensor;
    }
    return found;
}

static const sim_tensor *nearest_tensor(const sim_machine *machine, uint64_t address) {
    const sim_tensor *nearest = NULL;
    for (int i = 0; i < machine->call->region_count; i++)
        if (!nearest || address - machine->tensors[i].lowest < address - nearest->lowest)
            nearest = &machine->tensors[i];
    return nearest;
}

[[noreturn]]
static void outside(sim_machine *machine, const sim_access *access, uint64_t address) {
    const char *name = sim_access_name(access->op);
    const sim_tensor *tensor = access->tensor ? access->tensor : nearest_tensor(machine, address);
    if (!tensor)
        sim_fault(machine, "the %s at address %#" PRIx64 " is outside every tensor", name, address);
    const ctile_region *region = tensor->region;
    sim_fault(machine, "the %s at %s is outside %s%s, whose shape is [%s]", name,
              sim_element_text(machine, tensor, address),
              access->tensor ? "" : "every tensor; before it lies ", region->name,
              sim_list_text(machine, region->shape, region->rank));
}

void sim_require_aligned(sim_machine *machine, const sim_access *access, uint64_t address) {
    if (address & (access->element_bytes - 1))
        sim_fault(machine, "%s at address %#" PRIx64 " is not aligned to its %d bytes",
                  sim_access_text(machine, access), address, access->element_bytes);
}

void sim_touch(sim_machine *machine, sim_access *access, uint64_t address, int64_t bytes) {
    while (bytes > 0) {
        const sim_tensor *tensor =
            access->tensor ? access->tensor : sim_find_tensor(machine, access, address);
        int64_t position, adjacent = tensor ? sim_locate(tensor, address, &position) : 0;
        if (!adjacent)
            outside(machine, access, address);
        if (!tensor->region->is_writable && ir_has_trait(access->op, IR_WRITES))
            sim_fault(machine, "the %s at %s writes a read-only tensor",
                      sim_access_name(access->op), sim_element_text(machine, tensor, address));
        if (adjacent > bytes)
            adjacent = bytes;
        if (tensor->shadow) {
            int shift = __builtin_ctz(tensor->region->element_bytes);
            int64_t first = position >> shift, last = (position + adjacent - 1) >> shift;
            sim_track(machine, access, tensor, address, first, last - first + 1);
        }
        address += adjacent;
        bytes -= adjacent;
    }
}

void sim_require_defined_for(sim_machine *machine, const sim_access *access, const sim_value *value,
                             const ir_type *type, const uint8_t *mask, const char *role) {
    int64_t lane = sim_first_undefined(value, mask);
    if (lane >= 0)
        sim_fault_undefined(
            machine, value, type, lane,
            sim_text(machine, "the %s for %s", role, sim_access_text(machine, access)));
}

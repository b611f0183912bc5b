// The launch's tensors: which addresses each holds, and which of its elements an address is.
#include "sim/memory.h"

#include <stdlib.h>

static bool is_empty(const ctile_region *region) {
    for (int axis = 0; axis < region->rank; axis++)
        if (!region->shape[axis])
            return true;
    return false;
}

// The axes along which the address changes, by increasing stride. Gives their count.
static int moving_axes(const ctile_region *region, int *axes) {
    int count = 0;
    for (int axis = 0; axis < region->rank; axis++) {
        if (region->shape[axis] <= 1 || !region->strides[axis])
            continue;
        int place = count++;
        for (; place && llabs(region->strides[axes[place - 1]]) > llabs(region->strides[axis]);
             place--)
            axes[place] = axes[place - 1];
        axes[place] = axis;
    }
    return count;
}

static void lay_out(sim_tensor *tensor, const ctile_region *region) {
    *tensor = (sim_tensor){.region = region, .lowest = (uintptr_t)region->base};
    if (is_empty(region))
        return;
    int order[CTILE_MAX_RANK], count = moving_axes(region, order);
    int64_t reach = region->element_bytes, held = reach;
    tensor->run = reach;
    for (int i = 0; i < count; i++) {
        int64_t size = region->shape[order[i]];
        int64_t stride = llabs(region->strides[order[i]]) * region->element_bytes;
        if (region->strides[order[i]] < 0)
            tensor->lowest -= (size - 1) * stride;
        if (!tensor->axis_count && stride <= reach) {
            held = tensor->run = reach + (size - 1) * stride;
        } else {
            tensor->axes[tensor->axis_count++] =
                (struct sim_tensor_axis){size, stride, reach, held};
            held = (int64_t)((uint64_t)held * size);
        }
        reach += (size - 1) * stride;
    }
    tensor->held = held;
}

static bool hold_the_same_bytes(const sim_tensor *a, const sim_tensor *b) {
    return a->lowest == b->lowest && a->run == b->run &&
           a->region->element_bytes == b->region->element_bytes &&
           memcmp(a->axes, b->axes, sizeof a->axes) == 0;
}

// Several tensors may start at one address. A parameter that could be any of them is unknown,
// unless they hold the same bytes.
static sim_tensor *tensor_starting_at(const sim_machine *machine, uint64_t address) {
    sim_tensor *found = NULL;
    for (int i = 0; i < machine->call->region_count; i++) {
        sim_tensor *tensor = &machine->tensors[i];
        if ((uintptr_t)tensor->region->base != address)
            continue;
        if (found && !hold_the_same_bytes(found, tensor))
            return NULL;
        if (!found || tensor->region->is_writable)
            found = tensor;
    }
    return found;
}

// Most of what a kernel reads cannot race: an input, or an output or scratch that it never writes.
static bool may_be_written(const sim_machine *machine, const sim_tensor *tensor) {
    const sim_program *program = machine->program;
    bool is_reached = program->writes_elsewhere;
    for (int i = 0; i < program->function->body.arguments.count; i++)
        is_reached |= program->is_written[i] &&
                      (!machine->root_tensors[i] || machine->root_tensors[i] == tensor);
    return is_reached && tensor->region->is_writable;
}

void sim_map_tensors(sim_machine *machine) {
    int count = machine->call->region_count;
    sim_tensor *tensors = machine->tensors = sim_allocate(machine, count * sizeof *tensors);
    for (int i = 0; i < count; i++)
        lay_out(&tensors[i], &machine->call->regions[i]);

    const ir_values *parameters = &machine->program->function->body.arguments;
    machine->root_tensors = sim_allocate_filled(machine, parameters->count * sizeof(void *), 0);
    VECTOR_EACH (parameter, *parameters)
        if ((*parameter)->type->is_pointer)
            machine->root_tensors[(*parameter)->index] =
                tensor_starting_at(machine, *(uint64_t *)machine->values[(*parameter)->id].data);

    for (sim_tensor *tensor = tensors; tensor < tensors + count; tensor++) {
        if (tensor->shadow || !may_be_written(machine, tensor))
            continue;
        struct sim_page *shadow =
            sim_create_shadow(machine, tensor->held / tensor->region->element_bytes);
        for (int i = 0; i < count; i++)
            if (hold_the_same_bytes(&tensors[i], tensor))
                tensors[i].shadow = shadow;
    }
}

// Only an input whose axes interleave has more than one position to try on an axis.
static int64_t locate_within(const sim_tensor *tensor, int axis_count, int64_t offset,
                             int64_t *position) {
    if (!axis_count) {
        *position = offset;
        return offset < tensor->run ? tensor->run - offset : 0;
    }
    const struct sim_tensor_axis *axis = &tensor->axes[axis_count - 1];
    int64_t index = offset / axis->stride;
    for (index = index < axis->size ? index : axis->size - 1;
         index >= 0 && offset - index * axis->stride < axis->reach; index--) {
        int64_t bytes =
            locate_within(tensor, axis_count - 1, offset - index * axis->stride, position);
        if (bytes) {
            *position = (int64_t)(*position + (uint64_t)index * axis->held);
            return bytes;
        }
    }
    return 0;
}

int64_t sim_locate(const sim_tensor *tensor, uint64_t address, int64_t *position) {
    int64_t offset = (int64_t)(address - tensor->lowest);
    return offset < 0 ? 0 : locate_within(tensor, tensor->axis_count, offset, position);
}

static int64_t floor_divide(int64_t x, int64_t y) {
    return (int64_t)scalar_divide(SCALAR_FLOOR_DIV, x, y);
}

const char *sim_element_text(sim_machine *machine, const sim_tensor *tensor, uint64_t address) {
    const ctile_region *region = tensor->region;
    int64_t indices[CTILE_MAX_RANK] = {0};
    int64_t offset = floor_divide((int64_t)(address - tensor->lowest), region->element_bytes);
    int order[CTILE_MAX_RANK];
    for (int i = moving_axes(region, order) - 1; i >= 0; i--) {
        int axis = order[i];
        int64_t stride = llabs(region->strides[axis]), index = floor_divide(offset, stride);
        offset = (int64_t)(offset - (uint64_t)index * stride);
        indices[axis] = region->strides[axis] < 0
                            ? (int64_t)((uint64_t)region->shape[axis] - 1 - index)
                            : index;
    }
    const char *list = sim_list_text(machine, indices, region->rank);
    return offset ? sim_text(machine, "%s[%s] + %lld", region->name, list, (long long)offset)
                  : sim_text(machine, "%s[%s]", region->name, list);
}

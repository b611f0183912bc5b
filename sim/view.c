// Loads and stores through partition, strided and gather views.
#include "sim/box.h"
#include "sim/memory.h"
#include "sim/ops.h"

#include <inttypes.h>
#include <stdckdint.h>

// The part of a tile that lies inside the tensor. For a gather view it is one row, which then moves
// along the sparse axis.
typedef struct {
    sim_access access;
    const ir_type *type; // of the view
    const sim_view *view;
    int first_index; // among the op's operands
    sim_box box;     // from memory, to the tile
    uint64_t address;
    int64_t rows;
    bool is_whole;
} window;

// Tile IR reads these as unsigned. A wide one with its top bit set is surely meant as negative.
static int64_t index_at(const sim_machine *machine, const ir_op *op, int operand, int64_t lane) {
    scalar_type element = ir_operand(op, operand)->type->element;
    uint64_t bits = sim_operand_lane(machine, op, operand, lane);
    return element >= SCALAR_I32 ? scalar_signed(element, bits) : (int64_t)bits;
}

static int take_dynamic(sim_machine *machine, const ir_op *op, int operand, const int64_t *given,
                        int64_t *numbers) {
    for (int axis = 0; axis < ir_result(op)->type->shape.rank; axis++) {
        numbers[axis] = given[axis];
        if (given[axis] == IR_DYNAMIC) {
            sim_defined_operand(machine, op, operand, "an extent or a stride of a view");
            numbers[axis] = index_at(machine, op, operand++, 0);
        }
    }
    return operand;
}

// An empty view is a fault only when it is used.
void sim_run_tensor_view(sim_machine *machine, const ir_op *op) {
    const ir_type *type = ir_result(op)->type;
    sim_view *view = sim_allocate(machine, sizeof *view);
    view->base = sim_defined_operand(machine, op, 0, "the address of a view");
    int operand = take_dynamic(machine, op, 1, type->shape.sizes, view->sizes);
    take_dynamic(machine, op, operand, type->strides, view->strides);
    sim_define(machine, ir_result(op), (sim_value){.data = view, .lanes = 1});
}

static bool is_tiled(const ir_type *view) {
    return view->kind == IR_TYPE_PARTITION_VIEW || view->kind == IR_TYPE_STRIDED_VIEW;
}

static int tensor_axis(const ir_type *view, int axis) {
    return is_tiled(view) ? view->axes[axis] : axis;
}

// The elements from one index to the next.
static int64_t step_of(const ir_type *view, int axis) {
    return !is_tiled(view)                      ? 1
           : view->kind == IR_TYPE_STRIDED_VIEW ? view->strides[axis]
                                                : view->shape.sizes[axis];
}

// The extents of a tensor view, or the index space of any other.
void sim_run_view_shape(sim_machine *machine, const ir_op *op) {
    const ir_type *type = ir_operand(op, 0)->type;
    const sim_view *view = sim_operand(machine, op, 0)->data;
    VECTOR_EACH (result, op->results) {
        int axis = (*result)->index;
        uint64_t count = scalar_divide(SCALAR_CEIL_DIV, view->sizes[tensor_axis(type, axis)],
                                       step_of(type, axis));
        if (count > scalar_largest((*result)->type->element, false))
            sim_fault(machine, "the view's size on axis %d, %" PRId64 ", does not fit its type",
                      axis, (int64_t)count);
        sim_define(machine, *result, sim_scalar(machine, (*result)->type, count));
    }
}

[[noreturn]]
static void bad_axis(sim_machine *machine, const window *tile, int axis, const char *problem) {
    const sim_view *view = tile->view;
    int rank = tile->box.rank;
    sim_fault(machine, "%s %s, on axis %d of a view with shape [%s] and strides [%s]",
              sim_access_text(machine, &tile->access), problem, axis,
              sim_list_text(machine, view->sizes, rank),
              sim_list_text(machine, view->strides, rank));
}

// The address `count` positions further along a tensor axis.
static uint64_t moved(sim_machine *machine, const window *tile, uint64_t address, int axis,
                      int64_t count) {
    int64_t bytes;
    if (ckd_mul(&bytes, count, tile->view->strides[axis]) ||
        ckd_mul(&bytes, bytes, tile->access.element_bytes))
        bad_axis(machine, tile, axis, "has an offset that overflows");
    return address + bytes;
}

static bool is_promised_inside(const window *tile, int tile_axis) {
    return tile->access.op->attributes.in_bounds >> tile_axis & 1;
}

[[noreturn]]
static void not_in_bounds(sim_machine *machine, const window *tile, int axis, int64_t position) {
    bad_axis(machine, tile, axis,
             sim_text(machine, "is marked in bounds, but reaches position %" PRId64, position));
}

static void place_axis(sim_machine *machine, window *tile, int tile_axis) {
    const ir_type *type = tile->type;
    const ir_op *op = tile->access.op;
    int axis = tensor_axis(type, tile_axis);
    int operand = tile->first_index + tile_axis;
    int64_t extent = tile->view->sizes[axis], length = type->shape.sizes[tile_axis];
    if (extent <= 0 || tile->view->strides[axis] <= 0)
        bad_axis(machine, tile, axis, "needs a positive extent and stride");
    sim_require_defined_for(machine, &tile->access, sim_operand(machine, op, operand),
                            ir_operand(op, operand)->type, NULL, "index");
    tile->box.from[tile_axis] = tile->view->strides[axis];
    if (type->kind == IR_TYPE_GATHER_VIEW && axis == type->sparse_axis) {
        tile->rows = length;
        tile->box.sizes[tile_axis] = 1;
        return;
    }
    int64_t step = step_of(type, tile_axis);
    int64_t index = index_at(machine, op, operand, 0), last = (extent - 1) / step;
    if (index < 0 || index > last)
        bad_axis(machine, tile, axis,
                 sim_text(machine, "has index %" PRId64 ", outside the index space 0 to %" PRId64,
                          index, last));
    int64_t start = index * step;
    if (length > extent - start) {
        if (is_promised_inside(tile, tile_axis))
            not_in_bounds(machine, tile, axis, extent);
        tile->box.sizes[tile_axis] = extent - start;
        tile->is_whole = false;
    }
    tile->address = moved(machine, tile, tile->address, axis, start);
    moved(machine, tile, tile->address, axis, tile->box.sizes[tile_axis] - 1);
}

// False for a row of a gather view that is outside the tensor.
static bool find_row(sim_machine *machine, const window *tile, int64_t row, uint64_t *address,
                     int64_t *lane) {
    *address = tile->address;
    *lane = 0;
    if (tile->type->kind != IR_TYPE_GATHER_VIEW)
        return true;
    int axis = tile->type->sparse_axis;
    int64_t index = index_at(machine, tile->access.op, tile->first_index + axis, row);
    if (index < 0 || index >= tile->view->sizes[axis]) {
        if (is_promised_inside(tile, axis))
            not_in_bounds(machine, tile, axis, index);
        return false;
    }
    *address = moved(machine, tile, tile->address, axis, index);
    *lane = row * tile->box.to[axis];
    return true;
}

static void touch_axes(sim_machine *machine, window *tile, int axis, int run_axis,
                       uint64_t address) {
    const sim_box *box = &tile->box;
    int64_t bytes = tile->access.element_bytes;
    if (axis == box->rank)
        sim_touch(machine, &tile->access, address,
                  run_axis < 0 ? bytes : box->sizes[run_axis] * bytes);
    else
        for (int64_t i = 0; i < (axis == run_axis ? 1 : box->sizes[axis]); i++)
            touch_axes(machine, tile, axis + 1, run_axis, address + i * box->from[axis] * bytes);
}

static void touch_row(sim_machine *machine, window *tile, uint64_t address) {
    const sim_box *box = &tile->box;
    int run_axis = -1;
    uint64_t last = address;
    bool wraps = false;
    for (int axis = 0; axis < box->rank; axis++) {
        wraps |= ckd_add(&last, last,
                         (box->sizes[axis] - 1) * box->from[axis] * tile->access.element_bytes);
        if (box->from[axis] == 1 && box->sizes[axis] > 1)
            run_axis = axis;
    }
    if (wraps || !sim_is_plain_read(&tile->access, address) ||
        !sim_is_plain_read(&tile->access, last))
        touch_axes(machine, tile, 0, run_axis, address);
}

// Places the window and checks all of it, before any data moves.
static window open_window(sim_machine *machine, const ir_op *op, int view_operand) {
    const ir_type *type = ir_operand(op, view_operand)->type;
    const sim_view *view = sim_operand(machine, op, view_operand)->data;
    window tile = {
        .access = sim_begin_access(machine, op),
        .type = type,
        .view = view,
        .first_index = view_operand + 1,
        .box = sim_box_between(&type->shape, &type->shape, &type->shape),
        .address = view->base,
        .rows = 1,
        .is_whole = true,
    };
    for (int axis = 0; axis < type->shape.rank; axis++)
        place_axis(machine, &tile, axis);
    sim_require_aligned(machine, &tile.access, view->base);
    uint64_t address;
    for (int64_t row = 0, lane; row < tile.rows; row++)
        if (find_row(machine, &tile, row, &address, &lane))
            touch_row(machine, &tile, address);
        else
            tile.is_whole = false;
    return tile;
}

// A byte for each lane of the tile.
static uint8_t *paint(sim_machine *machine, const window *tile, uint8_t inside, uint8_t outside) {
    uint8_t *lanes = sim_allocate_filled(machine, ir_shape_lanes(&tile->type->shape), outside);
    uint64_t address;
    for (int64_t row = 0, lane; row < tile->rows; row++)
        if (find_row(machine, tile, row, &address, &lane))
            sim_mark_box(&tile->box, lanes + lane, inside);
    return lanes;
}

static uint64_t padding_bits(const ir_type *view) {
    static const double values[] = {
        [IR_PAD_NEGATIVE_ZERO] = -0.0,
        [IR_PAD_NAN] = NAN,
        [IR_PAD_INFINITY] = INFINITY,
        [IR_PAD_NEGATIVE_INFINITY] = -INFINITY,
    };
    return view->padding > IR_PAD_ZERO ? scalar_from_double(view->element, values[view->padding])
                                       : 0;
}

void sim_run_load_view(sim_machine *machine, const ir_op *op) {
    window tile = open_window(machine, op, 0);
    int bytes = tile.access.element_bytes;
    sim_value result = sim_new_result(machine, op);
    if (!tile.is_whole) {
        sim_fill(result.data, bytes, result.lanes, padding_bits(tile.type));
        if (tile.type->padding == IR_PAD_NONE)
            result.undefined = paint(machine, &tile, 0, machine->program->steps[op->id].source);
    }
    uint64_t address;
    for (int64_t row = 0, lane; row < tile.rows; row++)
        if (find_row(machine, &tile, row, &address, &lane))
            sim_copy_box(&tile.box, bytes, (char *)result.data + lane * bytes, (void *)address);
    sim_end_access(machine, &tile.access, &result);
}

// An operand that goes to memory. Its lanes outside the tensor may be undefined.
static const sim_value *defined_value(sim_machine *machine, const window *tile, int operand) {
    const ir_op *op = tile->access.op;
    const sim_value *value = sim_operand(machine, op, operand);
    if (value->undefined) {
        uint8_t *inside = paint(machine, tile, 1, 0);
        sim_require_defined_for(machine, &tile->access, value, ir_operand(op, operand)->type,
                                inside, "value");
        sim_release(machine, inside);
    }
    return value;
}

void sim_run_store_view(sim_machine *machine, const ir_op *op) {
    window tile = open_window(machine, op, 1);
    const sim_value *value = defined_value(machine, &tile, 0);
    sim_box box = tile.box;
    memcpy(box.to, tile.box.from, sizeof box.to);
    memcpy(box.from, tile.box.to, sizeof box.from);
    int bytes = tile.access.element_bytes;
    uint64_t address;
    for (int64_t row = 0, lane; row < tile.rows; row++)
        if (find_row(machine, &tile, row, &address, &lane))
            sim_copy_box(&box, bytes, (void *)address, (char *)value->data + lane * bytes);
    machine->memory_changes++;
    sim_end_access(machine, &tile.access, NULL);
}

static void update_axes(sim_machine *machine, window *tile, int axis, uint64_t address,
                        int64_t lane) {
    const sim_box *box = &tile->box;
    if (axis == box->rank)
        sim_update(machine, &tile->access, address, lane);
    else
        for (int64_t i = 0; i < box->sizes[axis]; i++)
            update_axes(machine, tile, axis + 1,
                        address + i * box->from[axis] * tile->access.element_bytes,
                        lane + i * box->to[axis]);
}

void sim_run_atomic_view(sim_machine *machine, const ir_op *op) {
    window tile = open_window(machine, op, 0);
    defined_value(machine, &tile, op->operands.count - 2);
    uint64_t address;
    for (int64_t row = 0, lane; row < tile.rows; row++)
        if (find_row(machine, &tile, row, &address, &lane))
            update_axes(machine, &tile, 0, address, lane);
    sim_end_access(machine, &tile.access, NULL);
}

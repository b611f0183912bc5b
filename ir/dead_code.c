// Mark and sweep over ops, results, and the values that loops carry.
#include "ir/rewrite.h"

typedef VECTOR(ir_op *) op_list;

typedef struct {
    bool *live_ops, *live_values;
    op_list *exits; // by op id: the terminators that target it
    ir_value **pending;
    int pending_count;
} liveness;

static bool is_control_flow(const ir_op *op) {
    return op && (op->code == IR_IF || op->code == IR_FOR || op->code == IR_LOOP);
}

// How many operands, and how many arguments of its body, come before the carried values.
static int fixed_operands(const ir_op *op) {
    return op->code == IR_FOR || op->code == IR_LOOP ? ir_first_carried(op) : op->operands.count;
}

static int fixed_arguments(const ir_op *op) {
    return op->code == IR_FOR;
}

static void mark_value(liveness *live, ir_value *value) {
    if (!value || live->live_values[value->id])
        return;
    live->live_values[value->id] = true;
    live->pending[live->pending_count++] = value;
}

static void mark_op(liveness *live, ir_op *op) {
    for (; op && !live->live_ops[op->id]; op = op->block->owner) {
        live->live_ops[op->id] = true;
        if (!ir_has_trait(op, IR_TERMINATOR) || !is_control_flow(ir_terminator_target(op)))
            for (int i = fixed_operands(op) - 1; i >= 0; i--)
                mark_value(live, ir_operand(op, i));
        VECTOR_EACH (exit, live->exits[op->id])
            mark_op(live, *exit);
    }
}

// The values that an exit's operands become.
static ir_value *const *destinations(const ir_op *exit, const ir_op *target) {
    if (exit->code == IR_CONTINUE)
        return target->regions[0]->arguments.items + fixed_arguments(target);
    return target->results.items;
}

static void mark_sources(liveness *live, ir_value *value) {
    ir_op *op = value->op ? value->op : value->block->owner;
    mark_op(live, op);
    if (!is_control_flow(op))
        return;
    int index = value->op ? value->index : value->index - fixed_arguments(op);
    if (index < 0)
        return;
    if (op->code == IR_FOR) {
        mark_value(live, op->results.items[index]);
        mark_value(live, op->regions[0]->arguments.items[index + 1]);
    }
    if (!value->op)
        mark_value(live, ir_operand(op, fixed_operands(op) + index));
    VECTOR_EACH (exit, live->exits[op->id])
        if (index < (*exit)->operands.count && destinations(*exit, op)[index] == value)
            mark_value(live, ir_operand(*exit, index));
}

// Keeps each of `values` from `first` on whose counterpart is live.
static void keep_live(const liveness *live, ir_values *values, int first,
                      ir_value *const *counterparts) {
    int kept = first;
    for (int i = first; i < values->count; i++)
        if (live->live_values[counterparts[i - first]->id])
            values->items[kept++] = values->items[i];
    values->count = kept;
}

static void drop_dead_definitions(const liveness *live, ir_values *values, int first) {
    if (values->count == first)
        return;
    keep_live(live, values, first, values->items + first);
    for (int i = first; i < values->count; i++)
        values->items[i]->index = i;
}

static void trim_control_flow(const liveness *live, ir_op *op) {
    VECTOR_EACH (exit, live->exits[op->id])
        if ((*exit)->operands.count)
            keep_live(live, &(*exit)->operands, 0, destinations(*exit, op));
    ir_values *arguments = &op->regions[0]->arguments;
    if (op->operands.count > fixed_operands(op))
        keep_live(live, &op->operands, fixed_operands(op), arguments->items + fixed_arguments(op));
    drop_dead_definitions(live, arguments, fixed_arguments(op));
    drop_dead_definitions(live, &op->results, 0);
}

static void sweep(const liveness *live, ir_block *block) {
    IR_EACH_OP (op, block) {
        if (!live->live_ops[op->id]) {
            ir_remove(op);
            continue;
        }
        if (is_control_flow(op))
            trim_control_flow(live, op);
        for (int i = 0; i < 2 && op->regions[i]; i++)
            sweep(live, op->regions[i]);
    }
}

// A `loop` stays, since it may be waiting for another block.
static bool must_stay(const ir_op *op) {
    return ir_has_trait(op, IR_WRITES | IR_EFFECT) || op->code == IR_RETURN ||
           op->code == IR_LOOP || op->attributes.ordering != IR_WEAK;
}

void ir_remove_dead_code(ir_function *function) {
    arena *memory = arena_create(NULL);
    liveness live = {.pending = arena_reserve(memory, function->value_count * sizeof(ir_value *)),
                     .live_ops = ARENA_ARRAY(memory, bool, function->op_count),
                     .live_values = ARENA_ARRAY(memory, bool, function->value_count),
                     .exits = ARENA_ARRAY(memory, op_list, function->op_count)};
    op_list roots = {0};
    IR_EACH_NESTED_OP (op, &function->body) {
        if (must_stay(op))
            VECTOR_PUSH(memory, &roots, op);
        else if (ir_has_trait(op, IR_TERMINATOR))
            VECTOR_PUSH(memory, &live.exits[ir_terminator_target(op)->id], op);
    }
    VECTOR_EACH (root, roots)
        mark_op(&live, *root);
    while (live.pending_count)
        mark_sources(&live, live.pending[--live.pending_count]);
    sweep(&live, &function->body);
    arena_destroy(memory);
}

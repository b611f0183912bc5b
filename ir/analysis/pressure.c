// A linear scan over the ops, in which a value that a loop uses lives to the loop's end.
#include "ir/analysis/pressure.h"

typedef struct {
    int64_t bytes;
    int birth, death; // op ids
} lifetime;

static int last_id_within(const ir_op *op) {
    for (int i = 1; i >= 0; i--)
        if (op->regions[i] && op->regions[i]->last)
            return last_id_within(op->regions[i]->last);
    return op->id;
}

static void define(lifetime *lifetimes, const ir_value *value, int at) {
    if (value->type->kind == IR_TYPE_TILE)
        lifetimes[value->id] = (lifetime){ir_tile_bytes(value), at, at};
}

static void use(lifetime *lifetimes, const ir_value *value, const ir_op *op) {
    int until = op->id;
    for (const ir_block *block = op->block; block != value->block; block = ir_parent_block(block))
        if (block->owner->code != IR_IF)
            until = last_id_within(block->owner);
    lifetime *own = &lifetimes[value->id];
    own->death = until > own->death ? until : own->death;
}

int64_t pressure_peak_bytes(arena *memory, const ir_function *kernel) {
    lifetime *lifetimes = ARENA_ARRAY(memory, lifetime, kernel->value_count);
    IR_EACH_NESTED_OP (op, &kernel->body) {
        bool is_data = ir_is_access(op) || op->regions[0] || ir_is_product(op);
        VECTOR_EACH (operand, op->operands)
            if (*operand && lifetimes[(*operand)->id].bytes) {
                use(lifetimes, *operand, op);
                is_data |= op->code != IR_BROADCAST;
            }
        for (int i = 0; is_data && i < op->results.count; i++)
            define(lifetimes, op->results.items[i], last_id_within(op));
        if (op->regions[0])
            VECTOR_EACH (argument, op->regions[0]->arguments)
                define(lifetimes, *argument, op->id);
    }
    int64_t *changes = ARENA_ARRAY(memory, int64_t, kernel->op_count), live = 0, peak = 0;
    for (int i = 0; i < kernel->value_count; i++) {
        changes[lifetimes[i].birth] += lifetimes[i].bytes;
        changes[lifetimes[i].death] -= lifetimes[i].bytes;
    }
    for (int at = 0; at < kernel->op_count; at++) {
        live += changes[at];
        peak = live > peak ? live : peak;
    }
    return peak;
}

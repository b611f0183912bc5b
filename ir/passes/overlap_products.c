// In a loop such as attention's, the second product waits for the arithmetic on the first, and the
// tensor cores idle meanwhile. This pass puts the second product off by one trip, so that it runs
// beside the next trip's arithmetic. Every value is computed as before.
#include "ir/analysis/guards.h"
#include "ir/passes/hints.h"

enum {
    ASYNCHRONOUS_ROWS = 64,    // a product with fewer rows holds up its warps
    MOST_TILE_REGISTERS = 168, // of one thread, for both results and the factor that is kept
};

// What a value of the loop's body depends on. Each includes those before it.
typedef enum { ON_COUNTER, ON_TRIP, ON_SUM } dependence;

typedef struct {
    const ir_op *loop;
    const ir_block *body;
    int slot;            // of the sum, among the carried values
    uint8_t *depends;    // by value id
    bool *is_late;       // by op id: it runs, or runs again, with the delayed product
    ir_values kept;      // what the late ops need of the trip before
    int64_t bytes_alive; // in the products' results and `kept`
} delay;

static void find_dependences(delay *self) {
    VECTOR_EACH (argument, self->body->arguments)
        self->depends[(*argument)->id] = !(*argument)->index                    ? ON_COUNTER
                                         : (*argument)->index == 1 + self->slot ? ON_SUM
                                                                                : ON_TRIP;
    IR_EACH_OP (op, self->body) {
        dependence most = ir_is_product(op) || op->regions[0] ? ON_TRIP : ON_COUNTER;
        VECTOR_EACH (operand, op->operands)
            if (*operand && self->depends[(*operand)->id] > most)
                most = self->depends[(*operand)->id];
        VECTOR_EACH (result, op->results)
            self->depends[(*result)->id] = most;
    }
}

// What only the counter decides, a factor's load above all, is done again rather than kept.
static void note_needed(delay *self, arena *memory, ir_value *value) {
    if (!value || value->block != self->body || self->depends[value->id] == ON_SUM)
        return;
    if (self->depends[value->id] == ON_COUNTER || ir_defined_by(value, IR_BROADCAST)) {
        if (value->op)
            self->is_late[value->op->id] = true;
        return;
    }
    VECTOR_EACH (kept, self->kept)
        if (*kept == value)
            return;
    VECTOR_PUSH(memory, &self->kept, value);
    self->bytes_alive += ir_tile_bytes(value);
}

static bool depends_on_sum(const delay *self, const ir_op *op) {
    return op->results.count && self->depends[ir_result(op)->id] == ON_SUM;
}

// False unless the sum goes through one product, and nothing else in the loop sees it.
static bool find_late_ops(delay *self, arena *memory) {
    const ir_op *next = self->body->last;
    for (int i = 0; i < next->operands.count; i++)
        if ((self->depends[ir_operand(next, i)->id] == ON_SUM) != (i == self->slot))
            return false;
    int late_products = 0;
    for (const ir_op *op = next->previous; op; op = op->previous) {
        self->is_late[op->id] |= depends_on_sum(self, op);
        self->bytes_alive += ir_is_product(op) ? ir_tile_bytes(ir_result(op)) : 0;
        if (!self->is_late[op->id])
            continue;
        late_products += ir_is_product(op);
        VECTOR_EACH (operand, op->operands)
            note_needed(self, memory, *operand);
    }
    return late_products == 1;
}

// Reads may move, since nothing in such a loop writes.
static bool is_chain_of_products(const ir_op *loop) {
    int products = 0;
    IR_EACH_OP (op, loop->regions[0]) {
        if (op->next && !(op->code == IR_REDUCE && ir_combiner(op)) &&
            (op->regions[0] || ir_has_trait(op, IR_WRITES | IR_EFFECT)))
            return false;
        if (!ir_is_product(op))
            continue;
        const ir_type *left = ir_operand(op, 0)->type;
        if (left->element == SCALAR_F32 || left->shape.sizes[0] < ASYNCHRONOUS_ROWS)
            return false;
        products++;
    }
    return products == 2 && loop->regions[0]->last->code == IR_CONTINUE &&
           ir_equals(ir_operand(loop, 2), 1) && !loop->attributes.unsigned_compare;
}

static bool plan_delay(const ir_op *loop, arena *memory, delay *self) {
    const ir_block *body = loop->regions[0];
    const ir_op *product = body->last;
    while (!ir_is_product(product))
        product = product->previous;
    *self = (delay){.loop = loop, .body = body};
    while (self->slot < body->last->operands.count &&
           ir_operand(body->last, self->slot) != ir_result(product))
        self->slot++;
    if (self->slot == body->last->operands.count)
        return false;
    self->depends = ARENA_ARRAY(memory, uint8_t, body->function->value_count);
    self->is_late = ARENA_ARRAY(memory, bool, body->function->op_count);
    find_dependences(self);
    int warps = body->function->hints.worker_warps;
    int64_t register_bytes = (int64_t)sizeof(float) * WARP_THREADS * (warps ? warps : FEW_WARPS);
    return self->depends[ir_operand(product, 0)->id] == ON_TRIP && find_late_ops(self, memory) &&
           self->bytes_alive <= MOST_TILE_REGISTERS * register_bytes;
}

// `state` holds the carried values, and then those that are kept.
static void emit_early(ir_rewriter *rewriter, const delay *self, ir_value *counter,
                       ir_value **state) {
    int carried = self->loop->results.count;
    VECTOR_EACH (argument, self->body->arguments)
        ir_map(rewriter, *argument, (*argument)->index ? state[(*argument)->index - 1] : counter);
    for (const ir_op *op = self->body->first; op->next; op = op->next)
        if (!depends_on_sum(self, op))
            ir_rewrite_ops(rewriter, op, op->next);
    for (int i = 0; i < carried; i++)
        state[i] = i == self->slot ? state[i] : ir_mapped_operand(rewriter, self->body->last, i);
    for (int i = 0; i < self->kept.count; i++)
        state[carried + i] = ir_mapped(rewriter, self->kept.items[i]);
}

// Finishes the trip before `counter`.
static void emit_late(ir_rewriter *rewriter, const delay *self, ir_value *counter,
                      ir_value **state) {
    ir_value *const *arguments = self->body->arguments.items;
    ir_map(rewriter, arguments[0], ir_binary_with(&rewriter->builder, SCALAR_SUB, counter, 1));
    ir_map(rewriter, arguments[1 + self->slot], state[self->slot]);
    for (int i = 0; i < self->kept.count; i++)
        ir_map(rewriter, self->kept.items[i], state[self->loop->results.count + i]);
    IR_EACH_OP (op, self->body)
        if (self->is_late[op->id])
            ir_rewrite_ops(rewriter, op, op->next);
    state[self->slot] = ir_mapped_operand(rewriter, self->body->last, self->slot);
}

// For a loop with at least one trip. Leaves its results in place of its initial values.
static void emit_trips(ir_rewriter *rewriter, const delay *self, ir_value **operands) {
    ir_builder *builder = &rewriter->builder;
    ir_value **state = operands + IR_FOR_BOUNDS;
    int count = self->loop->results.count + self->kept.count;
    emit_early(rewriter, self, operands[0], state);
    operands[0] = ir_binary_with(builder, SCALAR_ADD, operands[0], 1);
    ir_value *counter = ir_open_for(builder, operands, IR_FOR_BOUNDS + count);
    emit_late(rewriter, self, counter, state);
    emit_early(rewriter, self, counter, state);
    ir_close_for(builder, state, count);
    emit_late(rewriter, self, operands[1], state);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    pass_context *context = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    delay self;
    if (op->code != IR_FOR || !is_chain_of_products(op) || !plan_delay(op, context->memory, &self))
        return false;
    pass_remark(context, builder,
                "the loop's second product runs beside the next trip's arithmetic");
    ir_value **operands =
        ARENA_ARRAY(context->memory, ir_value *, op->operands.count + self.kept.count);
    for (int i = 0; i < op->operands.count; i++)
        operands[i] = ir_mapped_operand(rewriter, op, i);
    ir_values results = {operands + IR_FOR_BOUNDS, op->results.count, 0};
    // The next simplify removes this test where it can.
    ir_op *branch = ir_build_if(builder, ir_binary(builder, SCALAR_LT, operands[0], operands[1]));
    ir_build_yield(&(ir_builder){branch->regions[1], op->location}, results.items, results.count);
    builder->block = branch->regions[0];
    emit_trips(rewriter, &self, operands);
    ir_build_yield(builder, results.items, results.count);
    builder->block = branch->block;
    ir_copy_results(rewriter, op, branch);
    return true;
}

ir_function *pass_overlap_products(const ir_function *kernel, pass_context *context) {
    // Only Hopper is known to gain, and masked pointers leave too few registers.
    if (context->options->architecture != 90)
        return NULL;
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (op->code == IR_FOR && is_chain_of_products(op))
            return hints_load_by_tma(kernel, context) ? ir_rewrite(kernel, visit, context) : NULL;
    return NULL;
}

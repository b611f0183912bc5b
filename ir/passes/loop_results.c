// Puts a `select` between a loop and the results that tileiras would mishandle.
// - Where a loop hands on one value in two places, it merges the two results, which is wrong when
//   there are no trips. It may also find values equal that we do not, so they must clearly differ.
// - It crashes on a tile that goes straight from one `for` to another, unless it came from memory.
#include "ir/passes/passes.h"

// A `loop` carries one more value, which is this after its first trip. Nothing else is likely to
// be.
enum { STARTED = 0x5AC3 };
enum { ARGUMENT_BITS = 64, OPCODE_BITS = 64 };

// A bit for each of the loop's arguments, and for each kind of op that is never folded away.
typedef unsigned __int128 sources;

typedef struct {
    sources certain, possible;
    bool is_loaded; // a tile from memory is among the certain ones
} origin;

static bool may_be_confused(const ir_op *loop, int i, int j) {
    const ir_value *x = ir_operand(loop, ir_first_carried(loop) + i),
                   *y = ir_operand(loop, ir_first_carried(loop) + j);
    return x != y && x->type == y->type;
}

// Comparing every pair of more would be slow, so they all count as suspect.
static bool carries_many(const ir_op *loop) {
    return loop->operands.count > ARGUMENT_BITS;
}

static bool has_alike_values(const ir_op *loop) {
    if (carries_many(loop))
        return true;
    for (int i = 0; i < loop->operands.count - ir_first_carried(loop); i++)
        for (int j = 0; j < i; j++)
            if (may_be_confused(loop, i, j))
                return true;
    return false;
}

static origin origin_of_results(const ir_op *op, const origin *origins) {
    origin own = {0};
    if (op->regions[0] && !(op->code == IR_REDUCE && ir_combiner(op)))
        return (origin){.possible = ~(sources)0};
    VECTOR_EACH (operand, op->operands) {
        if (!*operand || (*operand)->block != op->block)
            continue;
        own.certain |= origins[(*operand)->id].certain;
        own.possible |= origins[(*operand)->id].possible;
        own.is_loaded |= origins[(*operand)->id].is_loaded && op->code != IR_BROADCAST;
    }
    bool is_lasting = ir_has_trait(op, IR_READS) || ir_is_product(op) ||
                      (own.certain && scalar_needs_math_library(ir_scalar_op(op), SCALAR_F32));
    sources kind = (sources)is_lasting << (ARGUMENT_BITS + op->code % OPCODE_BITS);
    own.is_loaded |= ir_has_trait(op, IR_READS) && ir_result(op)->type->shape.rank;
    return (origin){own.certain | kind, own.possible | kind, own.is_loaded};
}

static bool continues_early(const ir_op *loop) {
    IR_EACH_NESTED_OP (op, loop->regions[0])
        if (op->code == IR_CONTINUE && op->block != loop->regions[0] &&
            ir_terminator_target(op) == loop)
            return true;
    return loop->regions[0]->last->code != IR_CONTINUE;
}

typedef struct {
    arena *memory;
    origin *origins;   // by value id, within the block that defines it
    bool *starts_loop; // by value id: it is a tile that a `for` gives, and another starts from
} separator;

static bool needs_a_look(const separator *self, const ir_op *op) {
    VECTOR_EACH (result, op->results)
        if (self->starts_loop[(*result)->id])
            return true;
    return (op->code == IR_FOR || op->code == IR_LOOP) && has_alike_values(op);
}

static origin origin_of_next(const separator *self, const ir_block *body, int index) {
    const ir_value *next = ir_operand(body->last, index);
    return next->block == body ? self->origins[next->id] : (origin){0};
}

// For each carried value, whether it needs the `select`; NULL if none does.
static const bool *find_suspects(separator *self, const ir_op *loop) {
    const ir_block *body = loop->regions[0];
    VECTOR_EACH (argument, body->arguments) {
        sources own = (sources)1 << (*argument)->index % ARGUMENT_BITS;
        self->origins[(*argument)->id] = (origin){own, own, false};
    }
    IR_EACH_OP (op, body)
        VECTOR_EACH (result, op->results)
            self->origins[(*result)->id] = origin_of_results(op, self->origins);
    int count = loop->operands.count - ir_first_carried(loop);
    bool *suspects = ARENA_ARRAY(self->memory, bool, count), is_unclear = continues_early(loop);
    bool has_suspect = false;
    for (int i = 0; i < count; i++) {
        suspects[i] = carries_many(loop) ||
                      (loop->code == IR_FOR && self->starts_loop[loop->results.items[i]->id] &&
                       (is_unclear || !origin_of_next(self, body, i).is_loaded));
        for (int j = 0; j < count && !suspects[i]; j++) {
            if (!may_be_confused(loop, i, j))
                continue;
            origin x = is_unclear ? (origin){0} : origin_of_next(self, body, i),
                   y = is_unclear ? (origin){0} : origin_of_next(self, body, j);
            suspects[i] = !(x.certain & ~y.possible) && !(y.certain & ~x.possible);
        }
        has_suspect |= suspects[i];
    }
    return has_suspect ? suspects : NULL;
}

static void choose_after(ir_rewriter *rewriter, const ir_op *op, const bool *suspects) {
    ir_builder *builder = &rewriter->builder;
    ir_values operands = ir_mapped_operands(rewriter, op);
    const ir_op *copy = ir_copy_op_with(rewriter, op, &operands);
    ir_value *has_trips = ir_apply(builder, SCALAR_LT, !op->attributes.unsigned_compare,
                                   operands.items[0], operands.items[1]);
    // The select must not fold away, and tileiras does not know that a GPU has SMs.
    if (ir_equals(has_trips, 1))
        has_trips =
            ir_binary_with(builder, SCALAR_NE,
                           ir_parameter(builder->block->function, IR_PARAMETER_SM_COUNT, 0), 0);
    for (int i = 0; i < op->results.count; i++)
        if (suspects[i])
            ir_map(rewriter, op->results.items[i],
                   ir_select(builder, has_trips, copy->results.items[i],
                             operands.items[ir_first_carried(op) + i]));
}

static void choose_within(ir_rewriter *rewriter, const ir_op *op, const bool *suspects) {
    ir_builder *builder = &rewriter->builder;
    ir_values operands = ir_mapped_operands(rewriter, op);
    ir_value *started = ir_integer(builder, SCALAR_I16, STARTED);
    ir_value *fresh = ir_integer(builder, SCALAR_I16, 0);
    ir_op *copy = ir_begin_loop(rewriter, op, &operands);
    ir_add_operand(copy, fresh);
    ir_block *body = copy->regions[0];
    ir_value *has_started =
        ir_binary(builder, SCALAR_EQ, ir_add_argument(body, started->type), started);
    for (int i = 0; i < operands.count; i++)
        if (suspects[i])
            ir_map(rewriter, op->regions[0]->arguments.items[i],
                   ir_select(builder, has_started, body->arguments.items[i], operands.items[i]));
    ir_finish_loop(rewriter, op, copy);
    IR_EACH_NESTED_OP (next, body)
        if (next->code == IR_CONTINUE && ir_terminator_target(next) == copy)
            ir_add_operand(next, started);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    if (!needs_a_look(rewriter->state, op))
        return false;
    const bool *suspects = find_suspects(rewriter->state, op);
    if (suspects)
        (op->code == IR_FOR ? choose_after : choose_within)(rewriter, op, suspects);
    return suspects;
}

ir_function *pass_loop_results(const ir_function *kernel, pass_context *context) {
    separator self = {.memory = context->memory,
                      .starts_loop = ARENA_ARRAY(context->memory, bool, kernel->value_count)};
    IR_EACH_NESTED_OP (op, &kernel->body)
        for (int i = ir_first_carried(op); op->code == IR_FOR && i < op->operands.count; i++)
            self.starts_loop[ir_operand(op, i)->id] =
                ir_defined_by(ir_operand(op, i), IR_FOR) && ir_operand(op, i)->type->shape.rank;
    IR_EACH_NESTED_OP (op, &kernel->body) {
        if (!needs_a_look(&self, op))
            continue;
        self.origins = ARENA_ARRAY(context->memory, origin, kernel->value_count);
        return ir_rewrite(kernel, visit, &self);
    }
    return NULL;
}

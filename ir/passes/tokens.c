// Threads tokens, so that accesses to tensors that may alias keep program order. Tensors that
// nothing writes need no chain, and neither do a loop's trips where they are disjoint.
#include "ir/analysis/access.h"
#include "ir/analysis/disjoint.h"
#include "ir/passes/passes.h"

// A read waits for its set's last write. A write waits for the set's last access of any kind.
typedef enum { AFTER_WRITES, AFTER_ALL, CHAIN_COUNT } chain;

typedef struct {
    ir_value *tokens[CHAIN_COUNT][ALIAS_SET_COUNT];
} frontier;

typedef struct {
    uint64_t sets[CHAIN_COUNT]; // the chains that the ops within advance
    const ir_op *copy;
} region_summary;

typedef struct {
    uint64_t written;        // anywhere in the kernel
    region_summary *regions; // by op id
    ir_value *root;
    frontier now;
    bool batches_loads;
    ir_value *batch; // follows the loads since the last store or branch
} threader;

#define EACH_CHAIN(which, set, masks)                                                              \
    for (int which = 0; which < CHAIN_COUNT; which++)                                              \
        for (int set = 0; set < ALIAS_SET_COUNT && (masks)[which] >> set; set++)                   \
            if ((masks)[which] >> set & 1)

static bool takes_token(const ir_op *op) {
    return ir_has_trait(op, IR_READS | IR_WRITES) || op->code == IR_PRINT;
}

// An atomic that acquires or releases orders every tensor.
static void chains_of(const threader *self, const ir_op *op, uint64_t *sets) {
    uint64_t own = op->code == IR_PRINT ? PRINT_ALIAS_SET : op->attributes.alias_sets;
    sets[AFTER_ALL] = self->written & (op->attributes.ordering > IR_RELAXED ? UINT64_MAX : own);
    sets[AFTER_WRITES] = op->code == IR_PRINT || ir_has_trait(op, IR_WRITES) ? sets[AFTER_ALL] : 0;
}

static ir_value *join(ir_rewriter *rewriter, ir_value *x, ir_value *y) {
    const threader *self = rewriter->state;
    if (x == self->root || y == self->root || x == y)
        return x == self->root ? y : x;
    return ir_build(&rewriter->builder, IR_JOIN_TOKENS, x->type, (ir_value *[]){x, y}, 2, NULL);
}

// tileiras moves each lane's load down to its store, which leaves one load in flight at a time. A
// token from the loads to the store makes it issue them all first.
static ir_value *take_batch(threader *self) {
    ir_value *batch = self->batch;
    self->batch = self->root;
    return batch;
}

static void thread_access(ir_rewriter *rewriter, const ir_op *op) {
    threader *self = rewriter->state;
    uint64_t sets[CHAIN_COUNT];
    chains_of(self, op, sets);
    chain awaited = sets[AFTER_WRITES] ? AFTER_ALL : AFTER_WRITES;
    ir_value *before = self->root;
    EACH_CHAIN (which, set, sets)
        before =
            which == AFTER_ALL ? join(rewriter, before, self->now.tokens[awaited][set]) : before;
    if (ir_has_trait(op, IR_WRITES))
        before = join(rewriter, before, take_batch(self));
    ir_values operands = ir_mapped_operands(rewriter, op);
    operands.items[operands.count - 1] = before;
    ir_op *copy = ir_copy_op_with(rewriter, op, &operands);
    if (op->code != IR_PRINT)
        copy->attributes.alias_sets = 0;
    else
        ir_add_result(copy, before->type);
    ir_value *after = copy->results.items[copy->results.count - 1];
    if (self->batches_loads && !sets[AFTER_ALL] && op->results.count == 2 &&
        ir_shape_lanes(&ir_result(op)->type->shape) >= WIDE_ACCESS_LANES)
        self->batch = join(rewriter, self->batch, after);
    EACH_CHAIN (which, set, sets) {
        ir_value **token = &self->now.tokens[which][set];
        *token = awaited == AFTER_ALL || *token == before ? after : join(rewriter, *token, after);
    }
}

static void append_tokens(ir_rewriter *rewriter, const uint64_t *sets, ir_values *values) {
    const threader *self = rewriter->state;
    EACH_CHAIN (which, set, sets)
        VECTOR_PUSH(rewriter->builder.block->function->memory, values,
                    self->now.tokens[which][set]);
}

// Disjoint trips all start from the tokens before the loop, and the carried ones only gather.
static void thread_exit(ir_rewriter *rewriter, const ir_op *op, const ir_op *target) {
    threader *self = rewriter->state;
    const region_summary *region = &self->regions[target->id];
    ir_values operands = ir_mapped_operands(rewriter, op);
    int carried = 1 + operands.count;
    if (target->code == IR_FOR)
        EACH_CHAIN (which, set, region->sets) {
            ir_value *earlier = region->copy->regions[0]->arguments.items[carried++];
            if (target->attributes.alias_sets >> set & 1)
                self->now.tokens[which][set] =
                    join(rewriter, earlier, self->now.tokens[which][set]);
        }
    append_tokens(rewriter, region->sets, &operands);
    ir_copy_op_with(rewriter, op, &operands);
}

static void thread_loop(ir_rewriter *rewriter, const ir_op *op) {
    threader *self = rewriter->state;
    region_summary *region = &self->regions[op->id];
    ir_values operands = ir_mapped_operands(rewriter, op);
    append_tokens(rewriter, region->sets, &operands);
    ir_op *copy = ir_begin_loop(rewriter, op, &operands);
    copy->attributes.alias_sets = 0;
    region->copy = copy;
    int carried = op->regions[0]->arguments.count;
    EACH_CHAIN (which, set, region->sets) {
        if (!(op->attributes.alias_sets >> set & 1))
            self->now.tokens[which][set] = copy->regions[0]->arguments.items[carried];
        carried++;
    }
    ir_finish_loop(rewriter, op, copy);
}

static void thread_branches(ir_rewriter *rewriter, const ir_op *op) {
    threader *self = rewriter->state;
    ir_builder outside = rewriter->builder;
    ir_op *copy = ir_build_if(&outside, ir_mapped_operand(rewriter, op, 0));
    frontier before = self->now;
    for (int i = 0; i < 2; i++) {
        self->now = before;
        rewriter->builder.block = copy->regions[i];
        ir_rewrite_ops(rewriter, op->regions[i]->first, NULL);
    }
    self->now = before;
    rewriter->builder = outside;
    ir_copy_results(rewriter, op, copy);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    threader *self = rewriter->state;
    if (takes_token(op)) {
        thread_access(rewriter, op);
        return true;
    }
    if (ir_has_trait(op, IR_TERMINATOR) || op->code == IR_IF || op->code == IR_FOR ||
        op->code == IR_LOOP)
        take_batch(self);
    if (ir_has_trait(op, IR_TERMINATOR) && op->code != IR_RETURN) {
        thread_exit(rewriter, op, ir_terminator_target(op));
        return true;
    }
    if (op->code != IR_IF && op->code != IR_FOR && op->code != IR_LOOP)
        return false;
    (op->code == IR_IF ? thread_branches : thread_loop)(rewriter, op);
    EACH_CHAIN (which, set, self->regions[op->id].sets)
        self->now.tokens[which][set] =
            ir_add_result(rewriter->builder.block->last, self->root->type);
    return true;
}

ir_function *pass_thread_tokens(const ir_function *kernel, pass_context *context) {
    threader self = {.written = PRINT_ALIAS_SET,
                     .regions = ARENA_ARRAY(context->memory, region_summary, kernel->op_count)};
    IR_EACH_NESTED_OP (op, &kernel->body)
        self.written |= ir_has_trait(op, IR_WRITES) ? op->attributes.alias_sets : 0;
    IR_EACH_NESTED_OP (op, &kernel->body) {
        if (!takes_token(op))
            continue;
        uint64_t sets[CHAIN_COUNT];
        chains_of(&self, op, sets);
        for (const ir_op *owner = op->block->owner; owner; owner = owner->block->owner)
            for (int which = 0; which < CHAIN_COUNT; which++)
                self.regions[owner->id].sets[which] |= sets[which];
    }
    ir_rewriter rewriter = ir_rewrite_begin(kernel, visit, &self);
    self.batches_loads = context->options->optimization && !ir_has_product(&kernel->body);
    self.batch = self.root =
        ir_build(&rewriter.builder, IR_MAKE_TOKEN, ir_token_type(kernel->context), NULL, 0, NULL);
    for (int set = 0; set < ALIAS_SET_COUNT; set++)
        self.now.tokens[AFTER_WRITES][set] = self.now.tokens[AFTER_ALL][set] = self.root;
    return ir_rewrite_finish(&rewriter);
}

// Run-time loops: a counted `for` where the source is one, else a `loop`.
#include "sema/statement.h"

static void push_carried(sema_state *sema, const sema_loop *loop, ir_values *operands) {
    sema_charge(sema, (size_t)loop->carried.count);
    VECTOR_EACH (variable, loop->carried) {
        sema_value value = sema_read(sema, *variable);
        // After an error the IR is never used, but it must still have an operand here.
        VECTOR_PUSH(sema->memory, operands,
                    value.kind == SEMA_NUMBER ? value.ir : ir_bool(&sema->builder, false));
    }
}

void sema_loop_jump(sema_state *sema, sema_loop *loop, ir_opcode code) {
    if (code == IR_BREAK && ++loop->exit_count > SEMA_MAX_EXITS)
        sema_stop(sema, loop->op->location->span, "this loop has too many exits: the limit is %d",
                  SEMA_MAX_EXITS);
    ir_values operands = {0};
    push_carried(sema, loop, &operands);
    ir_build_op(&sema->builder, code, operands.items, operands.count, NULL);
}

static void set_carried(sema_state *sema, sema_variable *variable, ir_value *ir) {
    sema_frame *frame = sema->frame;
    sema_value value = variable->value;
    value.ir = ir;
    sema_write(sema, variable, value);
    if (variable == frame->result && !frame->result_type.kind)
        VECTOR_PUSH(sema->memory, &frame->untyped, ir);
}

// Starts the loop's region, and gives the counter of a counted one.
static ir_value *open_loop(sema_state *sema, sema_loop *loop, const ast_node *node,
                           const sema_count *count) {
    sema_frame *frame = sema->frame;
    if (node->flags & AST_RETURNS) {
        VECTOR_PUSH(sema->memory, &loop->carried, frame->returned);
        if (frame->result->value.kind == SEMA_NUMBER)
            VECTOR_PUSH(sema->memory, &loop->carried, frame->result);
    }
    sema_locate(sema, node->span);
    ir_values operands = {0};
    if (count) {
        VECTOR_PUSH(sema->memory, &operands, count->lower);
        VECTOR_PUSH(sema->memory, &operands, count->upper);
        VECTOR_PUSH(sema->memory, &operands, count->step);
    }
    push_carried(sema, loop, &operands);
    loop->op =
        ir_build_op(&sema->builder, count ? IR_FOR : IR_LOOP, operands.items, operands.count, NULL);
    sema_region_enter(sema, loop->op);
    ir_block *body = sema->builder.block;
    ir_value *counter = count ? ir_add_argument(body, count->lower->type) : NULL;
    VECTOR_EACH (variable, loop->carried)
        set_carried(sema, *variable, ir_add_argument(body, (*variable)->value.ir->type));
    sema_flag_set(sema, frame->returned, false);
    loop->skipped = sema_flag_create(sema);
    loop->outer = frame->loop;
    frame->loop = loop;
    frame->branch_depth++;
    return counter;
}

// A return inside the loop broke out of it; this takes it further.
static void finish_return(sema_state *sema, const sema_loop *loop) {
    sema_variable *returned = sema->frame->returned;
    if (!loop->has_plain_exit) {
        sema_jump_out(sema);
        return;
    }
    sema_branch branch;
    sema_branch_open(sema, &branch, returned->value.ir, false);
    sema_jump_out(sema);
    sema_branch_switch(sema, &branch);
    sema_flag_set(sema, returned, false);
    sema_branch_close(sema, &branch, NULL);
}

static void close_loop(sema_state *sema, sema_loop *loop, const ast_node *node) {
    sema_frame *frame = sema->frame;
    sema->builder.location = loop->op->location;
    if (!ir_is_terminated(sema->builder.block))
        sema_loop_jump(sema, loop, IR_CONTINUE);
    const ir_block *body = sema->builder.block;
    int argument = loop->op->code == IR_FOR; // past the counter
    sema_region_leave(sema);
    frame->loop = loop->outer;
    frame->branch_depth--;
    sema_flag_set(sema, frame->returned, false);
    VECTOR_EACH (variable, loop->carried)
        set_carried(sema, *variable,
                    ir_add_result(loop->op, body->arguments.items[argument++]->type));
    if (node->flags & AST_RETURNS)
        finish_return(sema, loop);
}

static void break_unless(sema_state *sema, sema_loop *loop, sema_value condition) {
    if (condition.kind && ir_equals(condition.ir, 1))
        return;
    loop->has_plain_exit = true;
    if (!condition.kind)
        return;
    sema_branch branch;
    sema_branch_open(sema, &branch, condition.ir, false);
    sema_branch_switch(sema, &branch);
    sema_loop_jump(sema, loop, IR_BREAK);
    sema_branch_close(sema, &branch, NULL);
}

static void execute_uncounted(sema_state *sema, sema_loop *loop, const ast_node *node) {
    bool tests_first = node->kind == AST_FOR;
    if (tests_first)
        sema_find_assigned(sema, node->step, &loop->carried);
    sema_find_assigned(sema, node->condition, &loop->carried);
    open_loop(sema, loop, node, NULL);
    if (tests_first && node->condition)
        break_unless(sema, loop, sema_condition(sema, node->condition));
    sema_execute(sema, node->body);
    if (!ir_is_terminated(sema->builder.block)) {
        if (!tests_first)
            break_unless(sema, loop, sema_condition(sema, node->condition));
        else if (node->step)
            sema_evaluate(sema, node->step);
    }
    close_loop(sema, loop, node);
}

static void execute_counted(sema_state *sema, sema_loop *loop, const ast_node *node,
                            const sema_count *count) {
    ir_value *counter = open_loop(sema, loop, node, count);
    if (count->is_negated)
        counter = ir_binary(&sema->builder, SCALAR_NEG, counter, NULL);
    sema_value *value = &count->variable->value;
    value->ir = ir_convert(&sema->builder, counter, value->element->scalar, true);
    sema_execute(sema, node->body);
    close_loop(sema, loop, node);
}

// A body that can leave early needs a `loop`, which carries the counter itself.
static ir_value *open_chunk_loop(sema_state *sema, sema_loop *loop, const ast_node *node,
                                 ir_value *chunk_count) {
    ir_builder *builder = &sema->builder;
    sema_count count = {.lower = ir_integer(builder, SCALAR_I64, 0),
                        .upper = chunk_count,
                        .step = ir_integer(builder, SCALAR_I64, 1)};
    if (!(node->body->flags & (AST_BREAKS | AST_RETURNS)))
        return open_loop(sema, loop, node, &count);
    sema_variable *counter =
        sema_variable_create(sema, sema_number_of(&sema_i64, count.lower, node->span));
    VECTOR_PUSH(sema->memory, &loop->carried, counter);
    open_loop(sema, loop, node, NULL);
    ir_value *index = counter->value.ir;
    ir_value *is_left = ir_binary(builder, SCALAR_LT, index, chunk_count);
    break_unless(sema, loop, sema_number_of(&sema_bool, is_left, node->span));
    set_carried(sema, counter, ir_binary(builder, SCALAR_ADD, index, count.step));
    return index;
}

static void execute_chunks(sema_state *sema, sema_loop *loop, const ast_node *node,
                           sema_value range) {
    ir_builder *builder = &sema->builder;
    ir_value *zero = ir_integer(builder, SCALAR_I64, 0);
    sema_chunk *chunk = ARENA_NEW(sema->memory, sema_chunk);
    *chunk = range.kind ? *range.chunk : (sema_chunk){.count = zero, .length = 1};
    ir_value *chunk_count = ir_binary_with(builder, SCALAR_CEIL_DIV, chunk->count, chunk->length);
    ir_value *index = open_chunk_loop(sema, loop, node, chunk_count);
    chunk->start = ir_binary_with(builder, SCALAR_MUL, index, chunk->length);
    if (range.kind)
        range = (sema_value){.kind = SEMA_CHUNK, .element = range.element, .chunk = chunk};
    sema_declare(sema, node->parameters, range, "a chunk");
    sema_execute(sema, node->body);
    close_loop(sema, loop, node);
}

static void execute_at_run_time(sema_state *sema, const ast_node *node) {
    sema_value range = SEMA_FAILED;
    if (node->kind == AST_FOR_EACH) {
        range = sema_evaluate_as(sema, node->parameters->value, SEMA_CHUNKS);
        if (range.kind && !ast_is_named(node->parameters->type, "auto"))
            range = sema_error(sema, node->parameters->type->span, "a chunk's type must be 'auto'");
    } else if (node->start) {
        sema_execute_list(sema, node->start);
    }
    sema_loop loop = {0};
    sema_count count;
    sema_begin_walk(sema);
    int outer = sema_open_scope(sema);
    sema_find_assigned(sema, node->body, &loop.carried);
    sema_close_scope(sema, outer);
    if (node->kind == AST_FOR_EACH)
        execute_chunks(sema, &loop, node, range);
    else if (node->kind == AST_FOR && sema_recognize_count(sema, node, &count))
        execute_counted(sema, &loop, node, &count);
    else
        execute_uncounted(sema, &loop, node);
}

static bool wants_unrolling(sema_state *sema, const ast_node *node) {
    bool wanted = false;
    AST_EACH (attribute, node->attributes) {
        if (!ast_is_named(attribute, "unroll"))
            sema_error(sema, attribute->span,
                       "unknown attribute '%s'\na loop only takes [[unroll]]", attribute->name);
        else if (attribute->arguments)
            sema_error(sema, attribute->span, "'unroll' takes no arguments: it unrolls every step");
        else if (node->kind != AST_FOR || !node->start || node->start->kind != AST_DECLARATION)
            sema_error(sema, attribute->span, "only a 'for' that declares its counter can unroll");
        else
            wanted = true;
    }
    return wanted;
}

void sema_execute_loop(sema_state *sema, const ast_node *node) {
    int outer = sema_open_scope(sema);
    if (wants_unrolling(sema, node))
        sema_unroll(sema, node);
    else if (sema->mode.flat)
        sema_error(sema, node->span, "a loop in %s must be [[unroll]]", sema->mode.flat);
    else
        execute_at_run_time(sema, node);
    sema_close_scope(sema, outer);
}

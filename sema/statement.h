// Statements and loops.
#ifndef SEMA_STATEMENT_H
#define SEMA_STATEMENT_H

#include "sema/expression.h"

// statement.c
// Runs a statement in a scope of its own.
void sema_execute(sema_state *sema, const ast_node *statement);
// Runs statements in the current scope, until one surely jumps.
void sema_execute_list(sema_state *sema, const ast_node *statements);
// Runs the body of the current frame's kernel or helper, and gives what it returns.
sema_value sema_execute_body(sema_state *sema);
sema_value sema_condition(sema_state *sema, const ast_node *node);
// A hidden bool, false at first.
sema_variable *sema_flag_create(sema_state *sema);
void sema_flag_set(sema_state *sema, sema_variable *flag, bool truth);
// Goes as far towards the end of the function as one jump can. The result is already set.
void sema_jump_out(sema_state *sema);

// loop.c
void sema_execute_loop(sema_state *sema, const ast_node *node);
// Ends the current block with a break or a continue that hands on the loop's variables.
void sema_loop_jump(sema_state *sema, sema_loop *loop, ir_opcode code);

// counted.c
// A loop's counter runs from `lower` to before `upper`, as signed integers of one type.
typedef struct {
    ir_value *lower, *upper, *step;
    sema_variable *variable; // the source's own counter
    bool is_negated;         // that one counts down, as minus this one
} sema_count;

// Whether a `for`, whose start has run, is a plain count. The current walk has found all that its
// body assigns.
bool sema_recognize_count(sema_state *sema, const ast_node *node, sema_count *count);

// unroll.c
void sema_unroll(sema_state *sema, const ast_node *node);

#endif

// The ops. Each function runs one, and defines its results.
#ifndef SIM_OPS_H
#define SIM_OPS_H

#include "sim/machine.h"

typedef void sim_op_function(sim_machine *machine, const ir_op *op);

// run.c
bool sim_can_run(const ir_op *op);
// Gives the terminator that ended the block, whose operands are then in machine->handed, or
// NULL if it has none.
const ir_op *sim_run_block(sim_machine *machine, const ir_block *block);

// shape.c
sim_op_function sim_run_constant, sim_run_iota, sim_run_alias, sim_run_repack, sim_run_broadcast,
    sim_run_permute, sim_run_extract, sim_run_insert, sim_run_cat;
// lanewise.c, reduce.c, mma.c and print.c
sim_op_function sim_run_lanewise, sim_run_reduce, sim_run_scan, sim_run_mma, sim_run_print;
// promise.c
sim_op_function sim_run_assert, sim_run_assume;
// arithmetic.c: faults where Tile IR does not define a lanewise op on these operands. A lone one is
// given twice.
void sim_check_arithmetic(sim_machine *machine, const ir_op *op, const sim_value *operands,
                          const sim_value *result);
// pointer.c, view.c and order.c
sim_op_function sim_run_offset, sim_run_load_pointers, sim_run_store_pointers, sim_run_atomic,
    sim_run_tensor_view, sim_run_load_view, sim_run_store_view, sim_run_atomic_view,
    sim_run_view_shape, sim_run_join_tokens;

// loops.c: scalar_apply and scalar_convert on each lane. With one operand, `y` is `x`.
void sim_apply(scalar_op operation, scalar_type type, bool is_signed, int64_t lanes, void *result,
               const void *x, const void *y);
void sim_convert(scalar_type from, scalar_type to, bool is_signed, int64_t lanes, void *result,
                 const void *x);

#endif

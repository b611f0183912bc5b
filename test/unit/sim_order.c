// A token's set of accesses holds what was added and merged, and nothing else.
#include "test/unit/Inputs/sim_rig.h"

#include "sim/order.h"

// Few enough runs of each op that no gap closes.
enum { SETS = 6, OPS = 48, RUNS = 8 };

static uint64_t key_of(int op_count, int op, int run) {
    return (uint64_t)(op * op_count / OPS) << SIM_KEY_COUNT_BITS | (run + 1);
}

static void random_sets(int op_count) {
    sim_program program = {.function = &(ir_function){.op_count = op_count}};
    sim_machine machine = {.program = &program};
    sim_order *sets[SETS] = {0};
    bool models[SETS][OPS * RUNS] = {0};
    unsigned state = op_count;
    for (int step = 0; step < 5000; step++) {
        int to = rand_r(&state) % SETS, from = rand_r(&state) % SETS, kind = rand_r(&state) % 16;
        int added = rand_r(&state) % (OPS * RUNS);
        if (!kind) {
            sim_release(&machine, sets[to]);
            sets[to] = NULL;
            memset(models[to], 0, sizeof models[to]);
        } else if (kind < 4) {
            sim_order_add(&machine, &sets[to], key_of(op_count, added / RUNS, added % RUNS));
            models[to][added] = true;
        } else {
            sim_order_merge(&machine, &sets[to], sets[from]);
            for (int i = 0; i < OPS * RUNS; i++)
                models[to][i] |= models[from][i];
        }
        for (int i = 0; i < OPS * RUNS; i++)
            CHECK(sim_order_contains(sets[to], key_of(op_count, i / RUNS, i % RUNS)) ==
                  models[to][i]);
    }
    sim_free_buffers(&machine);
}

// How many sets each load makes, in a loop round unrolled loads that all follow the trip before.
static uint64_t sets_for_each_load(int loads, int trips) {
    const int ops_apart = 16;
    sim_program program = {.function = &(ir_function){.op_count = loads * ops_apart}};
    sim_machine machine = {.program = &program};
    sim_order *all = NULL;
    for (int trip = 1; trip <= trips; trip++) {
        sim_order *stored = sim_retain(all);
        for (uint64_t load = 0; load < (uint64_t)loads; load++) {
            sim_order *loaded = sim_retain(stored);
            sim_order_add(&machine, &loaded, load * ops_apart << SIM_KEY_COUNT_BITS | trip);
            sim_order_merge(&machine, &all, loaded);
            sim_release(&machine, loaded);
        }
        sim_release(&machine, stored);
    }
    sim_free_buffers(&machine);
    return machine.order_count / loads / trips;
}

int main(void) {
    for (int op_count = 63; op_count < 10000; op_count = op_count * 3 / 2)
        random_sets(op_count);
    CHECK(sets_for_each_load(4000, 4) < 3 * sets_for_each_load(40, 4));
    return failures != 0;
}

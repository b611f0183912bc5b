// The simulator reports accesses that nothing orders, and accepts those that tokens or atomics do.
#include "test/unit/Inputs/sim_rig.h"

#include <sys/resource.h>

typedef enum { LOAD, STORE, SCATTER, ATOMIC, BLOCK_ATOMIC, KIND_COUNT } access_kind;

static void access_y(access_kind kind, ir_value *offsets) {
    if (kind == LOAD)
        load(at(Y, offsets));
    else if (kind < ATOMIC)
        store_with(at(Y, offsets), number(1), NULL, kind == SCATTER ? IR_RELAXED : IR_WEAK);
    else
        atomic(at(Y, offsets), 1, NULL, IR_ATOMIC_ADD, IR_RELAXED,
               kind == ATOMIC ? IR_SCOPE_DEVICE : IR_SCOPE_BLOCK);
}

// The two accesses share only y[127]. One covers whole pages of the shadow, and one does not.
static void every_pair(access_kind first, access_kind second) {
    bool both_read = first == LOAD && second == LOAD;
    for (int is_chained = 0; is_chained < 2; is_chained++) {
        begin();
        access_y(first, iota(128));
        token = is_chained ? token : NULL;
        access_y(second, plus(iota(4), 127));
        EXPECT(1, is_chained || both_read ? NULL : "race on y[127]: no token orders this");
    }
    begin();
    for (int block = 0; block < 2; block++) {
        begin_if(is(block_id(), block));
        access_y(block ? second : first, block ? iota(128) : plus(iota(4), 127));
        leave(IR_YIELD, NULL, 0);
        token = NULL;
    }
    bool may_meet = both_read || (first == second && (first == SCATTER || first == ATOMIC));
    EXPECT(2, may_meet ? NULL : "block (1): race on y[127]: nothing orders this");
}

static void lanes_of_one_op(void) {
    for (access_kind kind = 0; kind < KIND_COUNT; kind++) {
        begin();
        access_y(kind, ir_binary_with(b, SCALAR_AND, iota(4), 1));
        EXPECT(1, kind == STORE ? "race on y[0]: two lanes of this store write it" : NULL);
        CHECK(kind < ATOMIC || memory.y[1] == 2);
    }
}

static ir_value *join(ir_value *first, ir_value *second) {
    return make(IR_JOIN_TOKENS, first->type, LIST(first, second), NULL);
}

static void a_store_follows_every_load(void) {
    for (int is_joined = 0; is_joined < 2; is_joined++) {
        begin();
        access_y(LOAD, iota(4));
        ir_value *first = token;
        token = NULL;
        access_y(LOAD, iota(4));
        token = is_joined ? join(first, token) : token;
        access_y(STORE, iota(4));
        EXPECT(1, is_joined ? NULL : "this store after the block's own load at k.tile:1:1");
    }
}

static void an_input_that_is_the_output(void) {
    begin();
    regions[X] = regions[Y];
    regions[X].is_writable = false;
    store(at(Y, block_id()), load(at(X, plus(block_id(), 1))));
    EXPECT(2, "race on y[1]: nothing orders this store and the load by block (0)");
}

// Each trip accesses y[trip & mask] with no token, and the loop hands on the last token or all.
static void unchained_loop(int trips, access_kind kind, int mask, bool joins) {
    ir_value *start = make(IR_MAKE_TOKEN, ir_token_type(&context), NULL, 0, NULL);
    ir_op *loop = raw(IR_FOR, start->type, LIST(number(0), number(trips), number(1), start), NULL);
    ir_value *trip = ir_add_argument(enter(loop), ir_operand(loop, 0)->type);
    ir_value *earlier = ir_add_argument(builder.block, start->type);
    access_y(kind, ir_binary_with(b, SCALAR_AND, trip, mask));
    leave(IR_CONTINUE, LIST(joins ? join(earlier, token) : token));
    token = ir_result(loop);
}

static long peak_kilobytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void loops(void) {
    for (int joins = 0; joins < 2; joins++) {
        begin();
        unchained_loop(8, STORE, 7, joins);
        access_y(LOAD, iota(8));
        EXPECT(1, joins ? NULL : "race on y[0]");

        begin();
        unchained_loop(64, LOAD, 1, joins);
        access_y(STORE, iota(2));
        EXPECT(1, joins ? NULL : "race on y[0]");
    }

    begin();
    unchained_loop(9, STORE, 7, true);
    EXPECT(1, "race on y[0]");

    long before = peak_kilobytes();
    begin();
    unchained_loop(200000, LOAD, 3, true);
    access_y(STORE, iota(4));
    EXPECT(1, NULL);
    CHECK(peak_kilobytes() - before < 1024);
}

// Each trip loads every element of y under the last store, and then stores them all. From trip 5
// on, the token of load `dropped` goes unused.
static void unrolled_loop(int dropped) {
    begin();
    ir_value *start = make(IR_MAKE_TOKEN, ir_token_type(&context), NULL, 0, NULL);
    ir_op *loop = raw(IR_FOR, start->type, LIST(number(0), number(8), number(1), start), NULL);
    ir_value *trip = ir_add_argument(enter(loop), ir_operand(loop, 0)->type);
    ir_value *stored = ir_add_argument(builder.block, start->type), *all = stored;
    for (int i = 0; i < COUNT_OF(memory.y); i++) {
        token = stored;
        access_y(LOAD, number(i));
        ir_value *is_kept = below(trip, i == dropped ? 5 : 8), *joined = join(all, token);
        ir_op *branch = raw(IR_IF, start->type, &is_kept, 1, NULL);
        enter(branch);
        leave(IR_YIELD, &joined, 1);
        enter(branch);
        leave(IR_YIELD, &all, 1);
        all = ir_result(branch);
    }
    token = all;
    store(at(Y, iota(COUNT_OF(memory.y))), plus(trip, 1));
    leave(IR_CONTINUE, &token, 1);
    char message[64];
    snprintf(message, sizeof message, "race on y[%d]: no token orders this store", dropped);
    EXPECT(1, dropped < 0 ? NULL : message);
    CHECK(memory.y[0] == (dropped < 0 ? 8 : 5));
}

static ir_value *update_flag(ir_atomic mode, int value, ir_ordering ordering) {
    return atomic(parameter(FLAG), value, NULL, mode, ordering, IR_SCOPE_DEVICE);
}

// Every block writes its own element, and the last to finish adds them up.
static void last_block_done(ir_ordering ordering, bool stores_first) {
    enum { BLOCKS = 128 };
    begin();
    ir_value *block = block_id();
    if (stores_first)
        store(at(Y, block), block);
    ir_value *finished = update_flag(IR_ATOMIC_ADD, 1, ordering);
    if (!stores_first)
        store(at(Y, block), block);
    begin_if(is(finished, BLOCKS - 1));
    ir_value *sum = ir_reduce(b, SCALAR_ADD, true, load(at(Y, iota(BLOCKS))), 0);
    store(parameter(Y), sum);
    leave(IR_YIELD, NULL, 0);
    bool is_sound = ordering == IR_ACQUIRE_RELEASE && stores_first;
    EXPECT(BLOCKS, is_sound ? NULL : "block (127): race on y[0]");
    CHECK(!is_sound || memory.y[0] == BLOCKS * (BLOCKS - 1) / 2);
}

static void spin_lock(ir_ordering take, ir_ordering give, int given, const char *message) {
    begin();
    ir_op *loop = raw(IR_LOOP, ir_token_type(&context), NULL, 0, NULL);
    enter(loop);
    begin_if(is(update_flag(IR_ATOMIC_EXCHANGE, 1, take), 0));
    leave(IR_BREAK, &token, 1);
    leave(IR_CONTINUE, NULL, 0);
    token = ir_result(loop);
    store(parameter(Y), plus(load(parameter(Y)), 1));
    update_flag(IR_ATOMIC_EXCHANGE, given, give);
    EXPECT(1000, message);
    CHECK(message || memory.y[0] == 1000);
}

// y is three bytes here. Block 0 stores the first, and block 1 flips `bits` of the word round them.
static void atomic_on_narrow_elements(int bits, const char *message) {
    begin();
    regions[Y].element_bytes = 1;
    regions[Y].shape[0] = 3;
    begin_if(is(block_id(), 0));
    store(make(IR_PTR_TO_PTR, ir_pointer_type(&context, SCALAR_I8), LIST(parameter(Y)), NULL),
          ir_integer(b, SCALAR_I8, 7));
    leave(IR_YIELD, NULL, 0);
    token = NULL;
    atomic(parameter(Y), bits, is(block_id(), 1), IR_ATOMIC_XOR, IR_RELAXED, IR_SCOPE_DEVICE);
    EXPECT(2, message);
    CHECK(message || memory.y[0] == (bits | 7));
}

int main(void) {
    atomic_on_narrow_elements(0x500, NULL);
    atomic_on_narrow_elements(0x501, "race on y[0]");
    atomic_on_narrow_elements(0x1000000, "the atomic at y[3] is outside y");
    for (access_kind first = 0; first < KIND_COUNT; first++)
        for (access_kind second = 0; second < KIND_COUNT; second++)
            every_pair(first, second);
    lanes_of_one_op();
    a_store_follows_every_load();
    an_input_that_is_the_output();
    loops();
    for (int dropped = -1; dropped < COUNT_OF(memory.y); dropped += 32)
        unrolled_loop(dropped);
    for (ir_ordering ordering = IR_RELAXED; ordering <= IR_ACQUIRE_RELEASE; ordering++)
        last_block_done(ordering, true);
    last_block_done(IR_ACQUIRE_RELEASE, false);
    spin_lock(IR_ACQUIRE, IR_RELEASE, 0, NULL);
    spin_lock(IR_RELAXED, IR_RELEASE, 0, "race on y[0]");
    spin_lock(IR_ACQUIRE, IR_RELAXED, 0, "race on y[0]");
    spin_lock(IR_ACQUIRE, IR_RELEASE, 1, "block (1): this loop never ends");
    return failures != 0;
}

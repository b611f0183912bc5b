// What a variant may assume of a launch. One list gives both the kernel's `assume` ops and the
// host's tests, so the two cannot disagree.
#ifndef IR_VARIANTS_FACTS_H
#define IR_VARIANTS_FACTS_H

#include "ir/plan.h"
#include "ir/rewrite.h"

typedef struct {
    ir_value *subject; // an integer or a pointer of the kernel's header
    int64_t low, high;
    int64_t divisor;   // a power of two
    ir_value *same_as; // an earlier parameter that it equals, or NULL
} ir_fact;

typedef VECTOR(ir_fact) ir_facts;

// Each of these merges with what is already known of the subject.
void facts_bound(arena *memory, ir_facts *facts, ir_value *subject, int64_t low, int64_t high);
void facts_divide(arena *memory, ir_facts *facts, ir_value *subject, int64_t divisor);
void facts_equate(arena *memory, ir_facts *facts, ir_value *subject, ir_value *earlier);
bool facts_equal(const ir_facts *a, const ir_facts *b);

// What the kernel's own requirements say of single values. The host checks those anyway.
void facts_add_requirements(arena *memory, ir_facts *facts, const ir_function *kernel);

// A copy of the kernel that assumes the facts. An i64 parameter that fits becomes an i32.
ir_function *facts_specialise(const ir_function *kernel, const ir_facts *facts);
// Adds the bool values that test one fact. `header` has copied the kernel's header to the host.
void facts_add_tests(ir_rewriter *header, const ir_fact *fact, ir_values *tests);

#endif

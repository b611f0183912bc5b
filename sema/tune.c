// tune(a, b, ...): a constant that a tuning file may choose.
#include "sema/expression.h"

// Whatever is chosen has one type, so that the choice cannot change what the program means.
static bool evaluate_candidates(sema_state *sema, const ast_node *call, sema_value *candidates) {
    int count = 0;
    AST_EACH (argument, call->arguments) {
        candidates[count] = sema_evaluate(sema, argument);
        if (!sema_require_constant(sema, candidates[count++], "a candidate of tune"))
            return false;
    }
    for (int round = 0; round < 2; round++)
        for (int i = 1; i < count; i++) {
            bool agree = candidates[0].element == candidates[i].element &&
                         candidates[0].is_literal == candidates[i].is_literal;
            if (!agree &&
                !sema_unify(sema, &candidates[0], &candidates[i], SCALAR_NONE, call->span))
                return false;
        }
    return true;
}

static const char *unique_name(sema_state *sema) {
    const char *name = sema->initialising ? sema->initialising : "tune";
    int **uses = (int **)map_slot(sema->memory, &sema->tune_names, name, strlen(name));
    if (!*uses)
        *uses = ARENA_NEW(sema->memory, int);
    return ++**uses == 1 ? name : arena_format(sema->unit->context->memory, "%s.%d", name, **uses);
}

static int choose(sema_state *sema, const sema_tune_site *site, source_span span) {
    for (int index = 0; index < sema->choice_count; index++) {
        const sema_choice *choice = &sema->choices[index];
        if (strcmp(choice->site, site->name) != 0)
            continue;
        for (int i = 0; i < site->candidates.count; i++)
            if (strcmp(site->candidates.items[i], choice->candidate) == 0)
                return i;
        sema_error(sema, span,
                   "the tuning chooses %s for '%s', which is not a candidate here\n"
                   "tune the kernel again",
                   choice->candidate, site->name);
    }
    return 0;
}

sema_value sema_tune(sema_state *sema, const ast_node *call) {
    int count = ast_count(call->arguments);
    sema_value *candidates = ARENA_ARRAY(sema->memory, sema_value, count);
    if (!count)
        return sema_error(sema, call->span, "'tune' needs at least one value");
    if (!evaluate_candidates(sema, call, candidates))
        return SEMA_FAILED;
    sema_charge(sema, 4 * (size_t)count);
    // A helper may reach one call many times. With the same candidates, that is one site.
    const char *key = arena_format(sema->memory, "%p %d", (const void *)call, sema->alternative);
    for (int i = 0; i < count; i++)
        key = arena_format(sema->memory, "%s %s", key,
                           sema_describe_constant(sema->memory, candidates[i]));
    int **chosen = (int **)map_slot(sema->memory, &sema->tune_sites, key, strlen(key));
    if (!*chosen) {
        arena *lasting = sema->unit->context->memory;
        sema_tune_site site = {.name = unique_name(sema)};
        for (int i = 0; i < count; i++)
            VECTOR_PUSH(lasting, &site.candidates, sema_describe_constant(lasting, candidates[i]));
        site.chosen = choose(sema, &site, call->span);
        *chosen = arena_copy(sema->memory, &site.chosen, sizeof site.chosen);
        VECTOR_PUSH(lasting, &sema->export->tune_sites, site);
    }
    sema->tuned_reads++;
    return candidates[**chosen];
}

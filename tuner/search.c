// The search: every combination of tune(...) values if there are few, then one change at a time
// from the best so far, until none helps.
#include "driver/interrupts.h"
#include "tuner/check.h"
#include "tuner/session.h"

enum { MAX_COMBINATIONS = 64, MAX_ROUNDS = 4 };

// A smaller gain is as likely to be noise.
static const double least_gain = 0.01;

// Each list ends with zero, which leaves the hint to the compiler.
static const int hint_values[TUNING_HINT_COUNT][8] = {
    [TUNING_WORKER_WARPS] = {4, 8}, [TUNING_OCCUPANCY] = {1, 2, 3, 4, 8, 16},
    [TUNING_CTAS] = {2, 4},         [TUNING_SWIZZLE] = {4, 8, 16},
    [TUNING_LATENCY] = {1, 4, 10},  [TUNING_NO_TMA] = {1},
    [TUNING_PERSISTENT] = {1},      [TUNING_REVERSE] = {1},
};

typedef struct {
    session *run;
    candidate best;
    VECTOR(candidate) batch;
    map seen; // by text
    int count;
} search;

// Names every site that the settings reach, and no other, so that equal kernels get equal text.
static candidate make_candidate(const session *run, tuning_settings settings) {
    candidate made = {settings,
                      .instance = tuning_instantiate(run->program, run->export, &settings,
                                                     &(diagnostics){.memory = run->memory})};
    if (made.instance) {
        memset(&made.settings.choices, 0, sizeof made.settings.choices);
        VECTOR_EACH (site, made.instance->tune_sites)
            VECTOR_PUSH(run->memory, &made.settings.choices,
                        (sema_choice){site->name, site->candidates.items[site->chosen]});
    }
    made.text = tuning_format_settings(run->memory, &made.settings);
    return made;
}

static bool is_new(search *self, const candidate *made) {
    void **seen = map_slot(self->run->memory, &self->seen, made->text, strlen(made->text));
    return !*seen && (*seen = self);
}

static void propose(search *self, tuning_settings settings) {
    candidate made = make_candidate(self->run, settings);
    if (is_new(self, &made))
        VECTOR_PUSH(self->run->memory, &self->batch, made);
}

static void show_name(search *self, const candidate *tried) {
    fprintf(stderr, "%4d  %-44s ", ++self->count, *tried->text ? tried->text : "(no hints)");
}

// Ends the candidate's line, and keeps it if it is the best so far.
static void judge(search *self, const candidate *tried, const char *age) {
    const char *failure = tried->result.failure;
    if (failure) {
        self->run->mismatch_count += strstr(failure, CHECK_MISMATCH) == failure;
        fprintf(stderr, "rejected: %s%s\n", failure, age);
        return;
    }
    bool wins = tried->instance &&
                tried->result.microseconds < self->best.result.microseconds * (1 - least_gain);
    fprintf(stderr, "%10.1f us%s%s\n", tried->result.microseconds, wins ? "  best" : "", age);
    if (wins)
        self->best = *tried;
}

// A full disk or a lost device fails every candidate, and must not pass for a finished search.
static driver_status check_machine(session *run) {
    const trial_report *report;
    driver_status status = children_run_reference(run, &report);
    if (status && !interrupts_pending())
        driver_note("the untuned kernel now fails too; mend that, and run the same command to "
                    "carry on from here");
    return status;
}

static driver_status try_candidate(search *self, candidate *tried) {
    session *run = self->run;
    const measurement *known = journal_find(&run->progress, run->shape, tried->text);
    show_name(self, tried);
    if (known)
        tried->result = *known;
    else
        DRIVER_TRY(children_measure(run, tried));
    judge(self, tried, known ? "  (from the last run)" : "");
    if (tried->is_in_doubt)
        DRIVER_TRY(check_machine(run));
    return known ? DRIVER_OK : journal_add(&run->progress, run->shape, tried->text, tried->result);
}

// Nothing compiles while a candidate is being timed.
static driver_status try_batch(search *self) {
    int jobs = self->run->command->pipeline.tileiras.jobs, count = self->batch.count;
    for (int i = 0; i < count; i++) {
        if (i % jobs == 0)
            children_build(self->run, &self->batch.items[i], count - i < jobs ? count - i : jobs);
        DRIVER_TRY(try_candidate(self, &self->batch.items[i]));
    }
    self->batch.count = 0;
    return DRIVER_OK;
}

// The best settings, with a list of choices that may be changed. There is one for each site.
static tuning_settings copy_of_best(const search *self) {
    tuning_settings copy = self->best.settings;
    if (copy.choices.count)
        copy.choices.items = arena_copy(self->run->memory, copy.choices.items,
                                        copy.choices.count * sizeof(sema_choice));
    return copy;
}

static driver_status try_combinations(search *self) {
    const sema_export *export = self->best.instance;
    int64_t count = 1;
    VECTOR_EACH (site, export->tune_sites) {
        count *= site->candidates.count;
        if (count > MAX_COMBINATIONS)
            return DRIVER_OK;
    }
    for (int combination = 0; combination < count; combination++) {
        tuning_settings settings = copy_of_best(self);
        for (int i = 0, rest = combination; i < export->tune_sites.count; i++) {
            const sema_tune_site *site = &export->tune_sites.items[i];
            settings.choices.items[i].candidate =
                site->candidates.items[rest % site->candidates.count];
            rest /= site->candidates.count;
        }
        propose(self, settings);
    }
    return try_batch(self);
}

static driver_status vary_site(search *self, int index) {
    VECTOR_EACH (value, self->best.instance->tune_sites.items[index].candidates) {
        tuning_settings settings = copy_of_best(self);
        settings.choices.items[index].candidate = *value;
        propose(self, settings);
    }
    return try_batch(self);
}

static driver_status vary_hint(search *self, tuning_hint hint) {
    const ir_function *kernel = self->best.instance->alternatives.items[0];
    if (hint == TUNING_SWIZZLE && ir_kernel_grid(kernel)->operands.count < 2)
        return DRIVER_OK;
    tuning_settings settings = self->best.settings;
    const int *value = hint_values[hint];
    do {
        settings.hints[hint] = *value;
        propose(self, settings);
    } while (*value++);
    return try_batch(self);
}

static driver_status descend(search *self) {
    const char *before = NULL;
    for (int round = 0; round < MAX_ROUNDS && before != self->best.text; round++) {
        before = self->best.text;
        for (int site = 0; site < self->best.instance->tune_sites.count; site++)
            DRIVER_TRY(vary_site(self, site));
        for (tuning_hint hint = 0; hint < TUNING_HINT_COUNT; hint++)
            if (self->run->command->hints >> hint & 1)
                DRIVER_TRY(vary_hint(self, hint));
    }
    return DRIVER_OK;
}

driver_status search_run(session *self, double *untuned, candidate *best) {
    static const tuning_settings defaults;
    search state = {.run = self, .best = make_candidate(self, defaults)};
    const char *text = state.best.text;
    const measurement *known = journal_find(&self->progress, self->shape, text);
    if (known && !known->failure)
        *untuned = known->microseconds;
    else
        DRIVER_TRY(journal_add(&self->progress, self->shape, text,
                               (measurement){.microseconds = *untuned}));
    state.best.result.microseconds = *untuned;
    is_new(&state, &state.best);
    show_name(&state, &state.best);
    fprintf(stderr, "%10.1f us  untuned\n", *untuned);
    DRIVER_TRY(try_combinations(&state));
    DRIVER_TRY(descend(&state));
    *best = state.best;
    return DRIVER_OK;
}

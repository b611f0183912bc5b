// One run of ctile-tune, which starts the trials and never runs a kernel itself.
#ifndef TUNER_SESSION_H
#define TUNER_SESSION_H

#include "tuner/journal.h"
#include "tuner/shapes.h"
#include "tuner/trial.h"

typedef struct {
    arena *memory;
    const tuner_command *command;
    sema_program *program;
    const sema_export *export;
    const char *executable; // found once, since an install may replace it during a search
    workspace space;
    journal progress;
    int architecture;
    tuner_shapes shapes;
    int shape;          // the one being tuned
    int mismatch_count; // candidates whose results were wrong
} session;

typedef struct {
    tuning_settings settings;
    const char *text;
    const sema_export *instance; // NULL if it does not compile
    measurement result;
    bool is_in_doubt; // its failure may be the machine's, and not its own
} candidate;

driver_status session_run(arena *memory, const tuner_command *given);

// ---- children.c ----
// Runs the untuned kernel, whose results the candidates of this shape must then give.
driver_status children_run_reference(session *self, const trial_report **report);
// Compiles these at once, so that their trials find them in the cache.
void children_build(session *self, const candidate *candidates, int count);
// Fails only if interrupted; the candidate's own failure goes in its result.
driver_status children_measure(session *self, candidate *tried);

// ---- search.c ----
// Finds the fastest for the current shape. `untuned` gives the reference's time, and gets the one
// that the search went by.
driver_status search_run(session *self, double *untuned, candidate *best);

#endif

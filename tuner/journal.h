// What a search has measured so far, kept in a file so that an interrupted one can carry on.
#ifndef TUNER_JOURNAL_H
#define TUNER_JOURNAL_H

#include "tuner/command.h"

typedef struct {
    double microseconds;
    const char *failure; // NULL if it ran and was right
} measurement;

typedef struct {
    arena *memory;
    const char *path;
    process_words lines;
    map measurements;
} journal;

// The file lies beside the output. Its name stands for everything that the measurements depend on.
void journal_open(journal *self, arena *memory, const tuner_command *command,
                  const sema_program *program, int architecture);
// NULL if it has not been measured.
const measurement *journal_find(const journal *self, int shape, const char *settings);
driver_status journal_add(journal *self, int shape, const char *settings, measurement result);

#endif

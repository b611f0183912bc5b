// ctile-tune: searches a kernel's tune(...) values and hints, and writes a tuning file.
#include "driver/outputs.h"
#include "tuner/session.h"

int main(int count, char **words) {
    arena *memory = arena_create(NULL);
    tuner_command command;
    driver_status status = tuner_parse_command(memory, count, words, &command);
    if (!status && command.source)
        status = command.trial.role ? trial_run(memory, &command) : session_run(memory, &command);
    arena_destroy(memory);
    return (int)(status ? status : outputs_flush_printed());
}

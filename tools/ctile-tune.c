// ctile-tune: searches a kernel's tune(...) values and hints, and writes a tuning file.
#include "driver/tool.h"
#include "tuner/session.h"

static driver_status run(arena *memory, int count, char **words) {
    tuner_command command;
    DRIVER_TRY(tuner_parse_command(memory, count, words, &command));
    if (!command.source)
        return DRIVER_OK;
    return command.trial.role ? trial_run(memory, &command) : session_run(memory, &command);
}

int main(int count, char **words) {
    return tool_main(count, words, run);
}

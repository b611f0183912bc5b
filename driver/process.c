// A pool of child processes. Each leads a process group, so that stopping it stops its children.
#include "driver/process.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "driver/clock.h"
#include "driver/interrupts.h"

void process_add_words(arena *memory, process_words *words, const char *const *added) {
    for (; *added; added++)
        VECTOR_PUSH(memory, words, *added);
}

static bool names_variable(const process_words *changes, const char *variable) {
    size_t length = strcspn(variable, "=");
    VECTOR_EACH (change, *changes)
        if (strcspn(*change, "=") == length && memcmp(*change, variable, length) == 0)
            return true;
    return false;
}

static char **terminated(arena *memory, const process_words *words) {
    char **copy = ARENA_ARRAY(memory, char *, words->count + 1);
    for (int i = 0; i < words->count; i++)
        copy[i] = (char *)words->items[i];
    return copy;
}

static char **child_environment(workspace *space, const process *child) {
    arena *memory = space->memory;
    process_words changes = {0}, variables = {0};
    VECTOR_EACH (change, child->environment)
        VECTOR_PUSH(memory, &changes, *change);
    // A child that is killed cannot remove its own temporary files.
    VECTOR_PUSH(memory, &changes, arena_format(memory, "TMPDIR=%s", space->folder));
    for (char **variable = environ; *variable; variable++)
        if (!names_variable(&changes, *variable))
            VECTOR_PUSH(memory, &variables, *variable);
    VECTOR_EACH (change, changes)
        if (strchr(*change, '='))
            VECTOR_PUSH(memory, &variables, *change);
    return terminated(memory, &variables);
}

static void start(workspace *space, process *child) {
    if (space->verbose)
        fprintf(stderr, "%s\n", process_command_line(space->memory, &child->arguments));
    child->log = workspace_path(space, ".log");
    child->deadline = clock_seconds() + child->time_limit;

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, child->log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    sigset_t no_signals;
    sigemptyset(&no_signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &no_signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

    char **arguments = terminated(space->memory, &child->arguments);
    child->code = posix_spawnp(&child->id, child->arguments.items[0], &files, &attributes,
                               arguments, child_environment(space, child));
    if (child->code) {
        child->id = 0;
        child->end = PROCESS_UNSTARTABLE;
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
}

static siginfo_t peek_at_ending(const process *child) {
    siginfo_t ending = {0};
    waitid(P_PID, (id_t)child->id, &ending, WEXITED | WNOHANG | WNOWAIT);
    return ending;
}

// Until the leader is reaped, no other process can take its group's number.
static void stop(process *child) {
    if (child->cleans_up) {
        kill(child->id, SIGTERM);
        for (double deadline = clock_seconds() + 2;
             !peek_at_ending(child).si_pid && clock_seconds() < deadline;)
            nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    }
    kill(-child->id, SIGKILL);
    waitpid(child->id, NULL, 0);
    child->id = 0;
}

static void check_for_end(process *child) {
    siginfo_t ending = peek_at_ending(child);
    if (ending.si_pid) {
        child->end = ending.si_code == CLD_EXITED ? PROCESS_EXITED : PROCESS_KILLED;
        child->code = ending.si_status;
    } else if (clock_seconds() > child->deadline) {
        child->end = PROCESS_TIMED_OUT;
    }
    if (child->end != PROCESS_UNFINISHED)
        stop(child);
}

bool process_run(workspace *space, process *processes, int count, int parallel) {
    signal(SIGCHLD, SIG_DFL); // if our parent had it ignored, there would be no exit statuses
    int started = 0, succeeded = 0;
    bool failed = false;
    while (succeeded < count && !failed && !interrupts_pending()) {
        while (started < count && started - succeeded < parallel)
            start(space, &processes[started++]);
        interrupts_wait();
        succeeded = 0;
        for (process *child = processes; child < processes + started; child++) {
            if (child->id)
                check_for_end(child);
            succeeded += process_succeeded(child);
            failed |= child->end != PROCESS_UNFINISHED && !process_succeeded(child);
        }
    }
    for (process *child = processes; child < processes + started; child++)
        if (child->id)
            stop(child);
    return succeeded == count;
}

const char *process_output(arena *memory, const process *child) {
    file_bytes output;
    return child->log && file_read(memory, child->log, &output) ? output.data : "";
}

const char *process_describe_end(arena *memory, const process *child) {
    switch (child->end) {
    case PROCESS_EXITED: return arena_format(memory, "exited with status %d", child->code);
    case PROCESS_KILLED:
        return arena_format(memory, "%s (%s)",
                            child->code == SIGKILL || child->code == SIGTERM ? "was killed"
                                                                             : "crashed",
                            strsignal(child->code));
    case PROCESS_TIMED_OUT: return arena_format(memory, "timed out after %d s", child->time_limit);
    case PROCESS_UNSTARTABLE:
        return arena_format(memory, "could not be started (%s)", strerror(child->code));
    case PROCESS_UNFINISHED: break;
    }
    return "was interrupted";
}

static void print_quoted(FILE *out, const char *word) {
    if (*word && !word[strcspn(word, " \t\n!\"#$&'()*;<>?[\\]^`{|}~")]) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    fputc('\'', out);
}

const char *process_command_line(arena *memory, const process_words *arguments) {
    file_buffer line;
    FILE *out = file_buffer_open(&line);
    for (int i = 0; i < arguments->count; i++) {
        fputs(i ? " " : "", out);
        print_quoted(out, arguments->items[i]);
    }
    return file_buffer_close(memory, &line).data;
}

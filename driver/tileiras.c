// Runs tileiras on the jobs that the cache lacks, and finds the cause when it fails.
#include "driver/tileiras.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

#include "driver/cubin.h"
#include "driver/interrupts.h"
#include "driver/toolchain.h"

enum { FUNCTIONS_PER_TIME_LIMIT = 8, MOST_OUTPUT_SHOWN = 2000, ALARMING_COST = 1 << 21 };
enum { INTERNAL_ERROR_STATUS = 5 };
#define VERSION_CHARACTERS "0123456789."

typedef struct {
    arena *memory;
    const tileiras_options *options;
    toolchain tools;
    workspace space;
    tileiras_rescuer *rescue;
    void *user;
} assembler;

typedef struct {
    tileiras_job *job;
    file_bytes bytecode;
    process_words flags;
    cache_key key;
    int64_t cost;
    const char *cubin_path, *remarks_path;
    process run;
} task;

static int64_t lanes_made(const ir_op *op) {
    bool makes_tile = op->results.count && ir_result(op)->type->kind == IR_TYPE_TILE;
    return makes_tile ? ir_shape_lanes(&ir_result(op)->type->shape) : 0;
}

int64_t tileiras_estimate_cost(const ir_function *function) {
    int64_t cost = 0;
    IR_EACH_NESTED_OP (op, &function->body)
        cost += 128 + lanes_made(op);
    return cost;
}

static task make_task(assembler *self, tileiras_job *job) {
    bytecode_options writing = {job->architecture, self->options->line_info || job->wants_remarks};
    bytecode_bytes bytes =
        bytecode_write(self->memory, job->functions.items, job->functions.count, &writing);
    task made = {.job = job, .bytecode = {bytes.data, bytes.size}};
    PROCESS_ADD(self->memory, &made.flags, "--gpu-name",
                arena_format(self->memory, "sm_%d", job->architecture),
                self->options->line_info ? "--lineinfo" : NULL);
    made.key = cache_extend_key(self->tools.identity, bytes.data, bytes.size);
    VECTOR_EACH (flag, made.flags)
        made.key = cache_extend_key(made.key, *flag, strlen(*flag));
    VECTOR_EACH (function, job->functions)
        made.cost += tileiras_estimate_cost(*function);
    return made;
}

static cache_key remarks_key(const task *work) {
    return cache_extend_key(work->key, "remarks", strlen("remarks"));
}

static bool find_in_cache(assembler *self, const task *work) {
    tileiras_job *job = work->job;
    return (!job->wants_remarks || cache_find(self->memory, remarks_key(work), &job->remarks)) &&
           cache_find(self->memory, work->key, &job->cubin);
}

static driver_status prepare(assembler *self, task *work) {
    const char *input = workspace_path(&self->space, ".tilebc");
    DRIVER_TRY(workspace_write(input, work->bytecode));
    int shares = 1 + (work->job->functions.count - 1) / FUNCTIONS_PER_TIME_LIMIT;
    work->run = toolchain_command(self->memory, &self->tools, self->options->time_limit * shares);
    work->cubin_path = workspace_path(&self->space, ".cubin");
    PROCESS_ADD(self->memory, &work->run.arguments, input, "-o", work->cubin_path);
    VECTOR_EACH (flag, work->flags)
        PROCESS_ADD(self->memory, &work->run.arguments, *flag);
    if (work->job->wants_remarks) {
        work->remarks_path = workspace_path(&self->space, ".yaml");
        PROCESS_ADD(self->memory, &work->run.arguments, "--remarks=all", "--remark-format=yaml",
                    arena_format(self->memory, "--remarks-output-file=%s", work->remarks_path));
    }
    return DRIVER_OK;
}

static bool collect(assembler *self, const task *work) {
    tileiras_job *job = work->job;
    if (!process_succeeded(&work->run) || !file_read(self->memory, work->cubin_path, &job->cubin))
        return false;
    cubin_resources resources;
    VECTOR_EACH (function, job->functions)
        if (!cubin_read_resources(job->cubin, (*function)->name, &resources))
            return false;
    cache_store(self->memory, work->key, job->cubin);
    if (job->wants_remarks && file_read(self->memory, work->remarks_path, &job->remarks))
        cache_store(self->memory, remarks_key(work), job->remarks);
    return true;
}

// Leaves `*failed` as it is unless tileiras fails on a task.
static driver_status run_tasks(assembler *self, task *tasks, int count, const task **failed) {
    process *runs = ARENA_ARRAY(self->memory, process, count);
    for (int i = 0; i < count; i++) {
        DRIVER_TRY(prepare(self, &tasks[i]));
        runs[i] = tasks[i].run;
    }
    process_run(&self->space, runs, count, self->options->jobs);
    for (int i = count - 1; i >= 0; i--) {
        tasks[i].run = runs[i];
        if (!collect(self, &tasks[i]) && runs[i].end != PROCESS_UNFINISHED)
            *failed = &tasks[i];
    }
    return interrupts_pending() ? DRIVER_BAD_TOOLCHAIN : DRIVER_OK;
}

// Compiles each function by itself, past the cache.
static driver_status run_apart(assembler *self, ir_function *const *functions, int count,
                               int architecture, const task **failed) {
    tileiras_job *jobs = ARENA_ARRAY(self->memory, tileiras_job, count);
    task *tasks = ARENA_ARRAY(self->memory, task, count);
    for (int i = 0; i < count; i++) {
        jobs[i].architecture = architecture;
        VECTOR_PUSH(self->memory, &jobs[i].functions, functions[i]);
        tasks[i] = make_task(self, &jobs[i]);
    }
    return run_tasks(self, tasks, count, failed);
}

static const char *describe_end(assembler *self, const task *failed) {
    return process_succeeded(&failed->run) ? "exited with status 0 but wrote no valid cubin"
                                           : process_describe_end(self->memory, &failed->run);
}

static void show_output(assembler *self, const task *failed) {
    const char *output = process_output(self->memory, &failed->run);
    int length = (int)strnlen(output, MOST_OUTPUT_SHOWN);
    if (length)
        driver_note("tileiras said: %.*s", length - (output[length - 1] == '\n'), output);
    else if (failed->run.end == PROCESS_EXITED)
        driver_note("tileiras gave no reason");
}

static const char *ask(assembler *self, const char *option) {
    process query = toolchain_command(self->memory, &self->tools, self->options->time_limit);
    PROCESS_ADD(self->memory, &query.arguments, option);
    return process_run(&self->space, &query, 1, 1) ? process_output(self->memory, &query) : "";
}

// The newest bytecode that it reads, or "" if it will not say. Before 13.3 there is no list.
static const char *find_version(assembler *self) {
    const char *list = ask(self, "--list-versions"), *newest = "";
    for (; (list = strpbrk(list, "0123456789")); list += strspn(list, VERSION_CHARACTERS))
        newest = list;
    const char *release = *newest ? NULL : strstr(ask(self, "--version"), "release ");
    newest = release ? release + strlen("release ") : newest;
    return arena_copy(self->memory, newest, strspn(newest, VERSION_CHARACTERS));
}

static driver_status check_version(assembler *self) {
    const char *release = find_version(self);
    if (!*release || strverscmp(release, TOOLCHAIN_BYTECODE_VERSION) >= 0)
        return DRIVER_OK;
    driver_fail(DRIVER_BAD_TOOLCHAIN,
                "tileiras at '%s' is too old: it is release %s, and ctilec needs %s or later",
                self->tools.tileiras, release, TOOLCHAIN_BYTECODE_VERSION);
    toolchain_advise_install();
    return DRIVER_BAD_TOOLCHAIN;
}

static ir_function *empty_kernel(ir_context *context) {
    ir_function *kernel = ir_function_create(context, "empty");
    ir_append(&kernel->body, IR_RETURN, NULL, 0, &(ir_attributes){0});
    return kernel;
}

static void keep_reproducer(assembler *self, const task *failed) {
    const char *path = cache_keep_reproducer(self->memory, failed->bytecode);
    if (!path)
        return;
    process_words command = {0};
    PROCESS_ADD(self->memory, &command, self->tools.tileiras, path, "-o", "failed.cubin");
    VECTOR_EACH (flag, failed->flags)
        PROCESS_ADD(self->memory, &command, *flag);
    driver_note("kept a reproducer: %s", process_command_line(self->memory, &command));
}

static void report_failure(assembler *self, const task *failed) {
    const bytecode_functions *functions = &failed->job->functions;
    file_buffer names;
    FILE *out = file_buffer_open(&names);
    for (int i = 0; i < functions->count; i++)
        fprintf(out, "%s'%s'", i ? ", " : "", functions->items[i]->name);
    driver_fail(
        DRIVER_BAD_TOOLCHAIN, "tileiras %s on kernel %s for sm_%d", describe_end(self, failed),
        (const char *)file_buffer_close(self->memory, &names).data, failed->job->architecture);
    const ir_location *location = functions->count == 1 ? functions->items[0]->location : NULL;
    if (location)
        driver_note("the kernel is at %s:%d", location->file, location->line);
    show_output(self, failed);
    keep_reproducer(self, failed);
}

// A kill or a timeout depends on the machine's load, so the output must not depend on one.
static bool crashed_by_itself(assembler *self, const process *run) {
    if (run->end == PROCESS_EXITED)
        return run->code == INTERNAL_ERROR_STATUS && !*process_output(self->memory, run);
    return run->end == PROCESS_KILLED && (run->code == SIGSEGV || run->code == SIGABRT ||
                                          run->code == SIGILL || run->code == SIGBUS);
}

static bool is_rescued(assembler *self, const task *failed) {
    const bytecode_functions *functions = &failed->job->functions;
    return functions->count == 1 && crashed_by_itself(self, &failed->run) &&
           self->rescue(self->user, functions->items[0], describe_end(self, failed));
}

static driver_status diagnose(assembler *self, const task *failed) {
    // Asking a hanging tileiras anything more would only add to the wait.
    if (failed->run.end == PROCESS_TIMED_OUT) {
        report_failure(self, failed);
        driver_note("it may be hanging: try smaller tiles, less unrolling or other hints, or allow "
                    "more time with --timeout");
        return DRIVER_BAD_TOOLCHAIN;
    }
    DRIVER_TRY(check_version(self));
    const tileiras_job *job = failed->job;
    ir_context context = {.memory = self->memory};
    const task *probe = NULL;
    DRIVER_TRY(
        run_apart(self, (ir_function *[]){empty_kernel(&context)}, 1, job->architecture, &probe));
    if (!probe && job->functions.count > 1)
        DRIVER_TRY(run_apart(self, job->functions.items, job->functions.count, job->architecture,
                             &failed));
    if (!probe && is_rescued(self, failed)) {
        keep_reproducer(self, failed);
        return DRIVER_OK;
    }
    report_failure(self, failed);
    if (probe) {
        driver_note("'%s' fails on an empty kernel too, so its install is broken, or '%s' is full",
                    self->tools.tileiras, path_temporary_folder());
        toolchain_advise_install();
    } else {
        driver_note("tileiras compiles an empty kernel, so the install is sound and this kernel is "
                    "the cause: try smaller tiles or other hints, or --lowering pointers");
    }
    return DRIVER_BAD_TOOLCHAIN;
}

// So that the wait is not taken for a hang.
static void announce_long_wait(const task *tasks, int count) {
    const ir_function *largest = NULL;
    int64_t most = ALARMING_COST, lanes = 0, op_count = 0;
    for (int i = 0; i < count; i++)
        VECTOR_EACH (function, tasks[i].job->functions) {
            int64_t cost = tileiras_estimate_cost(*function);
            largest = cost > most ? *function : largest;
            most = cost > most ? cost : most;
        }
    if (!largest)
        return;
    IR_EACH_NESTED_OP (op, &largest->body) {
        lanes = lanes_made(op) > lanes ? lanes_made(op) : lanes;
        op_count++;
    }
    driver_note("'%s' has %" PRId64 " operations on tiles of up to %" PRId64 " elements, so "
                "tileiras may take minutes; smaller tiles or less unrolling would be quicker",
                largest->name, op_count, lanes);
}

static int longest_first(const void *left, const void *right) {
    const task *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? 1 : -1;
    return (a->job > b->job) - (a->job < b->job);
}

driver_status tileiras_run(arena *memory, const tileiras_options *options, tileiras_job *jobs,
                           int count, tileiras_rescuer *rescue, void *user) {
    if (!count)
        return DRIVER_OK;
    assembler self = {.memory = memory, .options = options, .rescue = rescue, .user = user};
    DRIVER_TRY(toolchain_find(memory, options->path, &self.tools));
    VECTOR(task) tasks = {0};
    for (int i = 0; i < count; i++) {
        task work = make_task(&self, &jobs[i]);
        if (!find_in_cache(&self, &work))
            VECTOR_PUSH(memory, &tasks, work);
    }
    if (options->verbose)
        driver_note("%d of %d cubins came from the cache", count - tasks.count, count);
    if (!tasks.count)
        return DRIVER_OK;
    qsort(tasks.items, (size_t)tasks.count, sizeof(task), longest_first);
    announce_long_wait(tasks.items, tasks.count);

    DRIVER_TRY(workspace_open(memory, options->verbose, &self.space));
    const task *failed = NULL;
    driver_status status = run_tasks(&self, tasks.items, tasks.count, &failed);
    if (status == DRIVER_OK && failed)
        status = diagnose(&self, failed);
    workspace_close(&self.space);
    return status;
}

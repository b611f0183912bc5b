// A launch's memory: counted buffers in power-of-two sizes, reused while they are still in cache.
#include "sim/machine.h"

#include <stdio.h>
#include <stdlib.h>

#include <sanitizer/asan_interface.h>

enum { SMALLEST_BYTES = 16 };

typedef struct sim_buffer {
    struct sim_buffer *previous, *next_free;
    int size_class;
    int held; // references to other buffers, at the start of `data`
    int64_t references;
    alignas(SMALLEST_BYTES) char data[];
} sim_buffer;
static_assert(offsetof(sim_buffer, data) - offsetof(sim_buffer, references) == sizeof(int64_t),
              "sim_references finds the count");

static sim_buffer *header_of(const void *data) {
    return (sim_buffer *)((const char *)data - offsetof(sim_buffer, data));
}

// calloc leaves the pages of a large buffer untouched, so a sparse table costs only what is used.
static sim_buffer *create(sim_machine *machine, int size_class) {
    sim_buffer *buffer = calloc(1, sizeof *buffer + ((size_t)1 << size_class));
    if (!buffer) {
        machine->report->status = CTILE_ERROR_MEMORY;
        snprintf(machine->report->message, sizeof machine->report->message,
                 "%s: the simulator is out of host memory", machine->call->kernel);
        longjmp(machine->escape, 1);
    }
    buffer->previous = machine->buffers;
    buffer->size_class = size_class;
    machine->buffers = buffer;
    return buffer;
}

static int size_class_of(int64_t bytes) {
    return 64 - __builtin_clzll((bytes < SMALLEST_BYTES ? SMALLEST_BYTES : bytes) - 1);
}

void *sim_allocate(sim_machine *machine, int64_t bytes) {
    int size_class = size_class_of(bytes);
    sim_buffer *buffer = machine->free_buffers[size_class];
    if (buffer) {
        machine->free_buffers[size_class] = buffer->next_free;
        ASAN_UNPOISON_MEMORY_REGION(buffer->data, bytes);
    } else {
        buffer = create(machine, size_class);
    }
    buffer->references = 1;
    buffer->held = 0;
    return buffer->data;
}

void *sim_allocate_filled(sim_machine *machine, int64_t bytes, int byte) {
    bool is_fresh = !machine->free_buffers[size_class_of(bytes)];
    void *data = sim_allocate(machine, bytes);
    return is_fresh && !byte ? data : memset(data, byte, bytes);
}

void *sim_allocate_holder(sim_machine *machine, int64_t bytes, int held) {
    void *data = sim_allocate(machine, bytes);
    header_of(data)->held = held;
    return data;
}

void sim_recycle(sim_machine *machine, void *buffer) {
    sim_buffer *header = header_of(buffer);
    for (int i = 0; i < header->held; i++)
        sim_release(machine, ((void **)buffer)[i]);
    ASAN_POISON_MEMORY_REGION(buffer, (size_t)1 << header->size_class);
    header->next_free = machine->free_buffers[header->size_class];
    machine->free_buffers[header->size_class] = header;
}

void sim_free_buffers(sim_machine *machine) {
    for (sim_buffer *buffer = machine->buffers, *previous; buffer; buffer = previous) {
        previous = buffer->previous;
        free(buffer);
    }
}

// A stand-in for libcuda.so.1, which runs nothing and remembers what it was asked.
#include <cuda.h>

enum { MOCK_MAX_DEVICES = 4 };

struct CUctx_st {
    int ordinal;
};

struct CUstream_st {
    CUcontext context;
    bool is_capturing;
};

typedef struct {
    const char *symbol;
    const void *image;
    CUstream stream;
    int ordinal;
    unsigned grid[3];
    unsigned long long first_argument;
} mock_launch;

typedef struct {
    // Set these before libctile's first call.
    int device_count, architectures[MOCK_MAX_DEVICES];
    // What these calls give from now on.
    CUresult init_result, load_result, launch_result, allocate_result, sync_result;
    bool forbids_unsafe_calls; // as when another thread captures a graph
    struct CUctx_st primary[MOCK_MAX_DEVICES];
    cuuint64_t pool_threshold, pool_bytes;
    _Atomic int loads, pool_allocations, pool_frees, syncs;
} mock_state;

extern mock_state mock;
// Of this thread.
int mock_call_count(void);
int mock_launch_count(void);
const mock_launch *mock_last_launch(void);

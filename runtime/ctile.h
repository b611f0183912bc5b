/* libctile: what a program that calls ctilec's stubs needs. C99 and C++; no CUDA header.
 *
 * Every function is thread-safe. The device is the GPU, or the simulator if CTILE_DEVICE=sim. */
#ifndef CTILE_H
#define CTILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <dlpack/dlpack.h>

#if defined(__GNUC__)
#define CTILE_API __attribute__((visibility("default")))
#else
#define CTILE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ctile_status {
    CTILE_OK = 0,
    CTILE_ERROR_ARGUMENT = 1,  /* the call was refused, and nothing was launched */
    CTILE_ERROR_NO_DEVICE = 2, /* no driver, no GPU, or an unknown CTILE_DEVICE */
    CTILE_ERROR_NO_CODE = 3,   /* the stub holds no code that this device or libctile can run */
    CTILE_ERROR_MEMORY = 4,    /* the device is out of memory */
    CTILE_ERROR_KERNEL = 5,    /* a failed assert, a fault, or a finding of the simulator */
    CTILE_ERROR_DEVICE = 6     /* any other error from the driver */
} ctile_status;

/* A CUstream or a cudaStream_t. NULL is the legacy default stream. */
typedef void *ctile_stream;

/* Why this thread's last failed call failed. Valid until its next failure. */
CTILE_API const char *ctile_last_error(void);
/* The name of the variant that this thread's last successful launch ran; "" if its grid was empty.
 */
CTILE_API const char *ctile_last_variant(void);

/* Overrides CTILE_DEVICE for the whole process: "gpu" or "sim". A failure changes nothing. */
CTILE_API ctile_status ctile_select_device(const char *name);
/* "gpu" or "sim", or NULL if the device cannot be opened. */
CTILE_API const char *ctile_device_name(void);

/* Device memory, aligned to 256 bytes. Zero bytes give NULL, which ctile_free accepts. */
CTILE_API ctile_status ctile_alloc(void **pointer, size_t bytes);
CTILE_API ctile_status ctile_free(void *pointer);
/* These two follow earlier work on the default stream, and return when the copy is complete. */
CTILE_API ctile_status ctile_upload(void *device, const void *host, size_t bytes);
CTILE_API ctile_status ctile_download(void *host, const void *device, size_t bytes);
CTILE_API ctile_status ctile_memset(ctile_stream stream, void *pointer, int byte, size_t bytes);
CTILE_API ctile_status ctile_sync(ctile_stream stream);

/* Lends scratch memory to the launches that a CUDA graph captures from `stream`. It must outlive
 * those graphs, and two of them must not run at once. NULL takes it back. */
CTILE_API ctile_status ctile_set_workspace(ctile_stream stream, void *pointer, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif

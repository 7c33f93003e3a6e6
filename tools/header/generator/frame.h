/*
 * The contract between the rhi host and its plugins, for C11 and C++11. MIT OR Apache-2.0.
 * Generated from the rhi-abi crate by `cargo run -p rhi-header`; do not edit.
 *
 * The host validates every call, works out every barrier and records commands into a packed stream. A backend only
 * translates to one GPU API. Where APIs differ, WebGPU's rules hold: clip space has Y up and Z from 0 to 1, and
 * textures, viewports and scissors have their origin at the top left.
 *
 * A plugin exports the symbols that end this file. How the ABI grows:
 * - A table or descriptor starts with its size. Fields are only appended, and zero means the old behaviour. Read the
 *   host's with RHI_READ, fill them in with RHI_WRITE, and read arrays with RHI_ELEMENT.
 * - A field named padding may hold anything, and never becomes another field.
 * - Enums gain values. Answer RHI_STATUS_UNSUPPORTED to one that you do not know.
 * - A command never changes. New ones get new opcodes, and a backend declares those that it knows.
 *
 * A function that is null is one that the plugin does not support. Each side frees its own memory, and nothing unwinds
 * across a call. Unless a function says otherwise, it may be called from any thread at any time, and its pointers are
 * valid only until it returns. Comments use the names of the Rust crate: `Status::Ok` is RHI_STATUS_OK.
 */
#ifndef RHI_PLUGIN_H
#define RHI_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Borrowed UTF-8 text. It has no terminator, and may hold any character, NUL included. */
typedef struct RhiStr { const char *data; size_t len; } RhiStr;
/* DECLARATIONS */

/* What a plugin exports. */

#ifdef _WIN32
#define RHI_EXPORT __declspec(dllexport)
#else
#define RHI_EXPORT __attribute__((visibility("default")))
#endif

/** Define it as {RHI_ABI_VERSION_MAJOR, RHI_ABI_VERSION_MINOR}. The host reads it before it runs any of the file. */
extern RHI_EXPORT const RhiAbiVersion rhi_abi_version;
/** Optional: interface ids that end in zero. The plugin then starts only when one of them is asked for. */
extern RHI_EXPORT const RhiInterfaceId rhi_on_demand[];
/** See RhiStartFn. */
RHI_EXPORT RhiStatus dll_start_plugin(const RhiHostTable *host, RhiHandle *state, const RhiErrorSink *error);
/** Optional. See RhiInitialiseFn. */
RHI_EXPORT void dll_initialise_plugin(RhiHandle state);
/** See RhiStopFn. */
RHI_EXPORT void dll_stop_plugin(RhiHandle state);

/* Helpers, which are no part of the binary contract. */

/** The bit of an opcode in an RhiCommandSet. */
#define RHI_COMMAND(opcode) (UINT64_C(1) << (opcode))
/** Copies the host's struct at `theirs` into the variable `ours`, with zeroes for the fields that the host lacks. */
#define RHI_READ(ours, theirs) rhi_extend(&(ours), sizeof(ours), (theirs), (theirs)->struct_size)
/** Copies an element of an array into the variable `ours` in the same way. */
#define RHI_ELEMENT(ours, array, index) \
    rhi_extend(&(ours), sizeof(ours), (const char *)(array).data + (index) * (array).stride, (array).stride)
/** Fills in as much of the host's struct at `theirs` as both sides know, from the variable `ours`. */
#define RHI_WRITE(theirs, ours) rhi_fill((theirs), (theirs)->struct_size, &(ours), sizeof(ours))

static inline void rhi_extend(void *to, size_t to_size, const void *from, size_t from_size) {
    memset(to, 0, to_size);
    memcpy(to, from, to_size < from_size ? to_size : from_size);
}

static inline void rhi_fill(void *to, uint32_t to_size, const void *from, size_t from_size) {
    memcpy(to, from, to_size < from_size ? to_size : from_size);
    memcpy(to, &to_size, sizeof to_size);
}

/** Borrows text that ends in NUL. */
static inline RhiStr rhi_str(const char *text) {
    RhiStr borrowed = {text, strlen(text)};
    return borrowed;
}

/** The id of an interface, from its "name/revision". */
static inline RhiInterfaceId rhi_interface_id(const char *name) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    while (*name) hash = (hash ^ (uint8_t)*name++) * UINT64_C(0x100000001b3);
    return hash;
}

/** Reports the cause of a failure, and returns `status`. */
static inline RhiStatus rhi_fail(const RhiErrorSink *error, RhiStatus status, const char *message) {
    error->write(error->context, rhi_str(message));
    return status;
}

/** One command of a stream. */
typedef struct RhiCommand {
    RhiHeader header;
    const void *payload; /**< The struct of that opcode, aligned to 8. */
    const void *tail; /**< `header.tail_bytes` bytes, aligned to 8. */
} RhiCommand;

/** Takes the first command off `words`, and returns whether there was one. */
static inline bool rhi_next_command(RhiU64Slice *words, RhiCommand *command) {
    if (words->len == 0) return false;
    memcpy(&command->header, words->data, sizeof command->header);
    size_t length = 1 + command->header.payload_words + ((size_t)command->header.tail_bytes + 7) / 8;
    command->payload = words->data + 1;
    command->tail = words->data + 1 + command->header.payload_words;
    words->data += length;
    words->len -= length;
    return true;
}

#ifdef __cplusplus
}
#endif

#endif

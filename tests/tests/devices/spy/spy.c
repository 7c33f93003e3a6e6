// Preloaded into a test, this stands between the backends and the real drivers: it counts, and refuses on demand.
// The backends find every function through dlsym, so that is the one thing to replace.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

// What the test sets and reads.
atomic_int spy_submits_to_refuse, spy_gl_lacks_memory, spy_gl_lacks_robustness, spy_robust_contexts_refused,
    spy_most_command_buffers, spy_gl_holds_links, spy_gl_links_held;

typedef void *(*Lookup)(void *, const char *);

// Given the name of a Vulkan function and the driver's, if it has one, a test may answer with its own.
void *(*spy_vulkan_hook)(const char *, void *);

// Gives `ours` for the function of this name. A test has one device, so the latest that was found is the one in use.
#define REPLACE(wanted, ours)        \
    if (strcmp(name, wanted) == 0) { \
        real_##ours = found;         \
        return ours;                 \
    }

// Vulkan.

enum { OUT_OF_DEVICE_MEMORY = -2, MOST_BUFFERS = 1 << 16 };

typedef struct {
    int type;
    const void *next;
    uint64_t pool;
    int level;
    uint32_t count;
} AllocateInfo;

// A command buffer is in use from when it is begun until its pool is reset or destroyed, as one of Metal's would be.
static struct {
    void *buffer;
    uint64_t pool;
    int is_used;
} buffers[MOST_BUFFERS];
static int buffer_count, used_count;
static pthread_mutex_t counting = PTHREAD_MUTEX_INITIALIZER;

static int (*real_allocate)(void *, const AllocateInfo *, void **);
static int allocate(void *device, const AllocateInfo *info, void **out) {
    int result = real_allocate(device, info, out);
    pthread_mutex_lock(&counting);
    for (uint32_t i = 0; result == 0 && i < info->count && buffer_count < MOST_BUFFERS; i++) {
        buffers[buffer_count].buffer = out[i];
        buffers[buffer_count++].pool = info->pool;
    }
    pthread_mutex_unlock(&counting);
    return result;
}

static int (*real_begin)(void *, const void *);
static int begin(void *buffer, const void *info) {
    pthread_mutex_lock(&counting);
    int i = buffer_count - 1;
    while (i >= 0 && buffers[i].buffer != buffer) i--;
    if (i < 0 || !buffers[i].is_used) used_count++;
    if (i >= 0) buffers[i].is_used = 1;
    if (used_count > spy_most_command_buffers) spy_most_command_buffers = used_count;
    pthread_mutex_unlock(&counting);
    return real_begin(buffer, info);
}

static void release(uint64_t pool) {
    pthread_mutex_lock(&counting);
    for (int i = 0; i < buffer_count; i++) {
        if (buffers[i].pool != pool) continue;
        used_count -= buffers[i].is_used;
        buffers[i].is_used = 0;
    }
    pthread_mutex_unlock(&counting);
}

static int (*real_reset_pool)(void *, uint64_t, uint32_t);
static int reset_pool(void *device, uint64_t pool, uint32_t flags) {
    release(pool);
    return real_reset_pool(device, pool, flags);
}

static void (*real_destroy_pool)(void *, uint64_t, const void *);
static void destroy_pool(void *device, uint64_t pool, const void *allocator) {
    release(pool);
    real_destroy_pool(device, pool, allocator);
}

static int (*real_submit)(void *, uint32_t, const void *, uint64_t);
static int submit(void *queue, uint32_t count, const void *infos, uint64_t fence) {
    if (spy_submits_to_refuse == 0) return real_submit(queue, count, infos, fence);
    spy_submits_to_refuse--;
    return OUT_OF_DEVICE_MEMORY;
}

static Lookup real_device_function;
static void *device_function(void *device, const char *name) {
    void *found = real_device_function(device, name);
    if (spy_vulkan_hook) found = spy_vulkan_hook(name, found);
    if (!found) return NULL;
    REPLACE("vkAllocateCommandBuffers", allocate)
    REPLACE("vkBeginCommandBuffer", begin)
    REPLACE("vkResetCommandPool", reset_pool)
    REPLACE("vkDestroyCommandPool", destroy_pool)
    REPLACE("vkQueueSubmit2", submit)
    REPLACE("vkQueueSubmit2KHR", submit)
    return found;
}

static Lookup real_instance_function;
static void *instance_function(void *instance, const char *name) {
    void *found = real_instance_function(instance, name);
    if (spy_vulkan_hook) found = spy_vulkan_hook(name, found);
    if (!found) return NULL;
    REPLACE("vkGetDeviceProcAddr", device_function)
    return found;
}

// OpenGL.

enum { GL_OUT_OF_MEMORY = 0x0505, EGL_NONE = 0x3038, EGL_CONTEXT_OPENGL_ROBUST_ACCESS = 0x31B2 };

static _Thread_local unsigned pending_error;

static unsigned (*real_get_error)(void);
static unsigned get_error(void) {
    unsigned error = pending_error;
    pending_error = 0;
    return error ? error : real_get_error();
}

static void (*real_buffer_storage)(unsigned, ptrdiff_t, const void *, unsigned);
static void buffer_storage(unsigned target, ptrdiff_t size, const void *data, unsigned flags) {
    if (spy_gl_lacks_memory) pending_error = GL_OUT_OF_MEMORY;
    else real_buffer_storage(target, size, data, flags);
}

static void (*real_texture_storage)(unsigned, int, unsigned, int, int);
static void texture_storage(unsigned target, int mips, unsigned format, int width, int height) {
    if (spy_gl_lacks_memory) pending_error = GL_OUT_OF_MEMORY;
    else real_texture_storage(target, mips, format, width, height);
}

static void (*real_link_program)(unsigned);
static void link_program(unsigned program) {
    spy_gl_links_held += spy_gl_holds_links;
    while (spy_gl_holds_links) usleep(1000);
    real_link_program(program);
}

static void *(*real_gl_function)(const char *);
static void *gl_function(const char *name) {
    void *found = real_gl_function(name);
    if (!found) return NULL;
    REPLACE("glGetError", get_error)
    REPLACE("glLinkProgram", link_program)
    REPLACE("glBufferStorage", buffer_storage)
    REPLACE("glTexStorage2D", texture_storage)
    return found;
}

static void *(*real_create_context)(void *, void *, void *, const int *);
static void *create_context(void *display, void *config, void *share, const int *attributes) {
    for (const int *pair = attributes; spy_gl_lacks_robustness && pair[0] != EGL_NONE; pair += 2) {
        if (pair[0] == EGL_CONTEXT_OPENGL_ROBUST_ACCESS && pair[1]) {
            spy_robust_contexts_refused++;
            // A version that does not exist, so that EGL has an error to report.
            const int major_version = 0x3098, impossible[] = {major_version, 99, EGL_NONE};
            return real_create_context(display, config, share, impossible);
        }
    }
    return real_create_context(display, config, share, attributes);
}

void *dlsym(void *restrict library, const char *restrict name) {
    void *found = ((Lookup)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"))(library, name);
    Dl_info origin;
    if (!found || !dladdr(found, &origin)) return found;
    // Layers and drivers export that name too.
    if (strstr(origin.dli_fname, "libvulkan.so")) REPLACE("vkGetInstanceProcAddr", instance_function)
    REPLACE("eglGetProcAddress", gl_function)
    REPLACE("eglCreateContext", create_context)
    return found;
}

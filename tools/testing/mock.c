/* The example C backend with a name, adapters and faults that a test chooses through macros; see src/mock.rs. */
#include <signal.h>
#include <stdio.h>

#include "rhi_plugin.h"

#define rhi_abi_version example_version
#define dll_start_plugin example_start
#define dll_stop_plugin example_stop
#include "backend.c"
#undef rhi_abi_version
#undef dll_start_plugin
#undef dll_stop_plugin

#ifndef ADAPTERS
#define ADAPTERS {RHI_ADAPTER_KIND_SOFTWARE, "Mock"}
#endif
#ifndef VERSION
#define VERSION RHI_ABI_VERSION_MAJOR, RHI_ABI_VERSION_MINOR
#endif
#ifndef DEVICE_TABLE_BYTES
#define DEVICE_TABLE_BYTES sizeof(RhiDeviceTable)
#endif
/* What a later release has appended to each struct. */
#ifndef LATER_BYTES
#define LATER_BYTES 0
#endif

/* Statements, run when the plugin, its driver and a device start. */
#ifndef ON_START
#define ON_START
#endif
#ifndef ON_DRIVER
#define ON_DRIVER
#endif
#ifndef ON_OPEN
#define ON_OPEN
#endif
/* A statement, run when a device closes. */
#ifndef ON_CLOSE
#define ON_CLOSE
#endif
#define FAIL(message) return rhi_fail(error, RHI_STATUS_FAILED, message)
/* This signal leaves no core file. */
#define CRASH raise(SIGKILL)

#define WITH_ROOM(Type) struct { Type known; uint8_t later[64]; }

static void note(const char *event) {
#ifdef JOURNAL
    FILE *journal = fopen(JOURNAL, "a");
    fprintf(journal, "%s %s\n", event, NAME);
    fclose(journal);
#endif
}

static const struct {
    RhiAdapterKind kind;
    const char *name;
} MOCK_ADAPTERS[] = {ADAPTERS};

static WITH_ROOM(RhiDeviceTable) mock_device;
static WITH_ROOM(RhiSystemTable) mock_system;

static uint32_t mock_count(RhiHandle system) { return sizeof MOCK_ADAPTERS / sizeof *MOCK_ADAPTERS; }

static void mock_info(RhiHandle system, uint32_t adapter, RhiAdapterInfo *out) {
    WITH_ROOM(RhiAdapterInfo) info;
    memset(&info, 0xff, sizeof info);
    info.known = (RhiAdapterInfo){.kind = MOCK_ADAPTERS[adapter].kind, .name = rhi_str(MOCK_ADAPTERS[adapter].name)};
    RHI_WRITE(out, info);
}

/* The last function of the device's table, by which a test sees how far the host reads. */
static uint64_t mock_reserved(RhiHandle device) { return 777; }

static int mock_open_devices;

static void mock_close(RhiHandle device) {
    mock_open_devices--;
    ON_CLOSE;
    DEVICE_TABLE.destroy(device);
}

static RhiStatus mock_open(RhiHandle system, const RhiDeviceDesc *desc, RhiInstance *out, const RhiErrorSink *error) {
    note("open");
    ON_OPEN;
    RhiStatus status = open_device(system, desc, out, error);
    mock_open_devices += status == RHI_STATUS_OK;
    out->table = &mock_device;
    return status;
}

static RhiStatus mock_driver(RhiHandle context, const void *desc, RhiInstance *out, const RhiErrorSink *error) {
    note("driver");
    ON_DRIVER;
    *out = (RhiInstance){.table = &mock_system};
    return RHI_STATUS_OK;
}

__attribute__((constructor)) static void fill_tables(void) {
    note("map");
    memset(&mock_device, 0xff, sizeof mock_device);
    mock_device.known = DEVICE_TABLE;
    mock_device.known.struct_size = DEVICE_TABLE_BYTES + LATER_BYTES;
    mock_device.known.destroy = mock_close;
    mock_device.known.reserved_memory = mock_reserved;
    memset(&mock_system, 0xff, sizeof mock_system);
    mock_system.known = SYSTEM_TABLE;
    mock_system.known.struct_size += LATER_BYTES;
    mock_system.known.adapter_count = mock_count;
    mock_system.known.adapter_info = mock_info;
    mock_system.known.open = mock_open;
}

static RhiStatus offer(const RhiHostTable *host, const char *name) {
    WITH_ROOM(RhiFactory) factory;
    memset(&factory, 0xff, sizeof factory);
    factory.known = (RhiFactory){
        .struct_size = sizeof(RhiFactory) + LATER_BYTES,
        .interface_id = RHI_RENDER_SYSTEM,
        .name = rhi_str(name),
        .description = rhi_str("A mock"),
        .create = mock_driver,
    };
    return host->register_factory(host->context, &factory.known);
}

#ifndef NO_VERSION
const RhiAbiVersion rhi_abi_version = {VERSION};
#endif

#ifdef ON_DEMAND
const RhiInterfaceId rhi_on_demand[] = {ON_DEMAND, 0};
#endif

#ifndef NO_ENTRY_POINT
RhiStatus dll_start_plugin(const RhiHostTable *host, RhiHandle *state, const RhiErrorSink *error) {
    note("start");
    RhiStatus status = offer(host, NAME);
    ON_START;
    return status;
}
#endif

void dll_initialise_plugin(RhiHandle state) { note("initialise"); }

void dll_stop_plugin(RhiHandle state) { note("stop"); }

#include "base/topology.h"

#include <glib.h>
#include <hwloc.h>
#include <math.h>
#include <string.h>

/* The number that follows `label` in a file, after `skip` other words; infinity if there is none
 * or it is not positive, which is how control groups write "no limit". */
static double number_in(const char *folder, const char *name, const char *label, unsigned skip)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    const char *at = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    if (!at) return INFINITY;
    g_auto(GStrv) words = g_strsplit(at + strlen(label), " ", skip ? -1 : 1);
    double value = skip < g_strv_length(words) ? g_ascii_strtod(words[skip], NULL) : 0;
    return value > 0 ? value : INFINITY;
}

/* hwloc sees a control group's CPU set but not its quotas. Each ancestor's limit binds too. */
static void apply_control_groups(ofly_topology *machine)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL)) return;
    double cpus = machine->threads, memory = (double)machine->memory_bytes;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, ":", 3);
        if (g_strv_length(parts) < 3) continue;
        g_autofree char *at = g_build_filename("/sys/fs/cgroup", parts[1], parts[2], NULL);
        for (; strcmp(at, "/sys/fs") != 0; *strrchr(at, '/') = '\0') {
            /* fmin skips the NaN that infinity over infinity gives. */
            cpus = fmin(cpus, number_in(at, "cpu.max", "", 0) / number_in(at, "cpu.max", "", 1));
            cpus = fmin(cpus, number_in(at, "cpu.cfs_quota_us", "", 0) /
                                  number_in(at, "cpu.cfs_period_us", "", 0));
            memory = fmin(memory, number_in(at, "memory.max", "", 0));
            memory = fmin(memory, number_in(at, "memory.high", "", 0)); /* Throttled past it. */
            memory = fmin(memory, number_in(at, "memory.limit_in_bytes", "", 0));
        }
    }
    machine->threads = MAX(1, (int)ceil(cpus));
    machine->memory_bytes = (uint64_t)memory;
}

static uint64_t cache_bytes(hwloc_topology_t topology, hwloc_obj_type_t level)
{
    hwloc_obj_t cache = hwloc_get_obj_by_type(topology, level, 0);
    return cache ? cache->attr->cache.size : 0;
}

static hwloc_topology_t load_topology(void)
{
    hwloc_topology_t topology;
    /* Plug-ins only find I/O devices, and loading them takes longer than a small frame. */
    g_setenv("HWLOC_PLUGINS_PATH", "", FALSE);
    hwloc_topology_init(&topology);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                           HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING);
    hwloc_topology_load(topology);
    return topology;
}

static void *discover(void *result)
{
    hwloc_topology_t topology = load_topology();
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    ofly_topology *machine = result;
    *machine = (ofly_topology){
        .cpu_model = g_intern_string(model ? model : "unknown"),
        .packages = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE),
        .cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE),
        .hardware_threads = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU),
        .numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE),
        .threads = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU),
        .memory_bytes = hwloc_get_root_obj(topology)->total_memory,
        .l2_bytes = cache_bytes(topology, HWLOC_OBJ_L2CACHE),
        .l3_bytes = cache_bytes(topology, HWLOC_OBJ_L3CACHE),
    };
    hwloc_topology_destroy(topology);
    apply_control_groups(machine);
    return machine;
}

const ofly_topology *ofly_topology_get(void)
{
    static GOnce once = G_ONCE_INIT;
    static ofly_topology machine;
    return g_once(&once, discover, &machine);
}

uint64_t ofly_peak_rss_bytes(void)
{
    /* getrusage would include the peak of the program that started this one. */
    double kilobytes = number_in("/proc/self", "status", "VmHWM:", 0);
    return isfinite(kilobytes) ? (uint64_t)kilobytes * 1024 : 0;
}

char *ofly_pin(int threads)
{
    /* This also fixes the recorded topology as the machine's, before it is narrowed. */
    unsigned count = MIN(threads, ofly_topology_get()->hardware_threads);
    hwloc_topology_t topology = load_topology();
    hwloc_obj_t root = hwloc_get_root_obj(topology);
    g_autofree hwloc_cpuset_t *shares = g_new0(hwloc_cpuset_t, count);
    hwloc_distrib(topology, &root, 1, shares, count, INT_MAX, 0);
    hwloc_cpuset_t chosen = hwloc_bitmap_alloc();
    for (unsigned i = 0; i < count; i++) {
        /* The last, because the first CPU tends to serve interrupts. */
        hwloc_bitmap_set(chosen, hwloc_bitmap_last(shares[i]));
        hwloc_bitmap_free(shares[i]);
    }
    char *list = NULL;
    if (hwloc_set_cpubind(topology, chosen, HWLOC_CPUBIND_THREAD) == 0)
        hwloc_bitmap_list_asprintf(&list, chosen);
    hwloc_bitmap_free(chosen);
    hwloc_topology_destroy(topology);
    return list;
}

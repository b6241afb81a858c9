/* The processor's name, vectors and clock, each from the cheapest place that has it. */
#include "hwdb/host/host.h"

#include "models/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

enum { LONGEST_LINE = 256, MOST_LINES = 64 };

/* What follows the colon on the first line that starts with `key`, or with "" the first line. */
static bool read_setting(const char *path, const char *key, char value[static LONGEST_LINE]) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char line[LONGEST_LINE];
    bool found = false;
    for (int k = 0; k < MOST_LINES && !found && fgets(line, sizeof line, file); k++)
        found = text_starts_with(line, key);
    fclose(file);
    if (!found)
        return false;
    const char *start = *key ? line + strcspn(line, ":") : line;
    start += strspn(start, ": \t");
    snprintf(value, LONGEST_LINE, "%.*s", (int)strcspn(start, "\n"), start);
    return true;
}

#ifdef __x86_64__
static const char *model_name(Arena *arena) {
    unsigned words[13] = {0}, signature = 0, unused;
    for (size_t k = 0; k < 3; k++)
        __get_cpuid(0x80000002 + k, &words[4 * k], &words[4 * k + 1], &words[4 * k + 2], &words[4 * k + 3]);
    __get_cpuid(1, &signature, &unused, &unused, &unused);
    const char *brand = (const char *)words;
    brand += strspn(brand, " ");
    size_t length = strlen(brand);
    while (length && brand[length - 1] == ' ')
        length--;
    /* Hypervisors give several generations one brand, so the signature is needed too. */
    return arena_printf(arena, "%.*s (%06x)", (int)length, brand, signature);
}

HostSimd host_simd(void) {
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw"))
        return SIMD_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return SIMD_AVX2;
    return __builtin_cpu_supports("avx") ? SIMD_AVX : SIMD_BASELINE;
}

bool host_is_virtual(void) {
    enum { HYPERVISOR_BIT = 31 };
    unsigned features = 0, unused;
    return __get_cpuid(1, &unused, &unused, &features, &unused) && features >> HYPERVISOR_BIT;
}
#else
bool host_is_virtual(void) { return access("/sys/hypervisor/type", F_OK) == 0; }

static const char *model_name(Arena *arena) {
    char value[LONGEST_LINE];
    if (read_setting("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", "", value))
        return arena_printf(arena, "Arm processor (%08llx)", strtoull(value, NULL, 16));
    if (read_setting("/proc/cpuinfo", "model name", value) || read_setting("/proc/cpuinfo", "cpu\t", value))
        return arena_strdup(arena, value);
    return "unnamed processor";
}

HostSimd host_simd(void) {
#ifdef __aarch64__
    return SIMD_NEON;
#else
    return SIMD_BASELINE;
#endif
}
#endif

int simd_bits(HostSimd simd) { return simd == SIMD_AVX512 ? 512 : simd == SIMD_AVX || simd == SIMD_AVX2 ? 256 : 128; }

const char *host_identity(Arena *arena) {
    return arena_printf(arena, "%s x %ld", model_name(arena), sysconf(_SC_NPROCESSORS_CONF));
}

/* /proc/cpuinfo has the clock of the moment, which is steady only where there is no frequency driver. */
double host_clock_hz(void) {
    char value[LONGEST_LINE];
    double hertz = 0;
    if (read_setting("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "", value))
        hertz = 1e3 * strtod(value, NULL);
    else if (read_setting("/proc/cpuinfo", "cpu MHz", value))
        hertz = 1e6 * strtod(value, NULL);
    return hertz >= 1e8 && hertz <= 1e10 ? round(hertz / 1e8) * 1e8 : NAN;
}

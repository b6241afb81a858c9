#include "models/target/cache.h"

#include "models/base/integer.h"

#include <inttypes.h>

enum { MAX_LINE_BYTES = 1 << 24, MAX_SECTORS = 64, MAX_WAYS = 256, MAX_WAY_BYTES = 1 << 30, HASHED_WAYS = 16 };

static bool is_power_of_two(int64_t value) { return value > 0 && !(value & (value - 1)); }

bool cache_check(const CacheModel *cache, Error *err) {
    if (!is_power_of_two(cache->line_bytes) || cache->line_bytes > MAX_LINE_BYTES)
        return error_set(err, NO_LOC, "a cache line must be a power of two up to 16 MiB, not %" PRId64 " B",
                         cache->line_bytes);
    int64_t sector = cache->sector_bytes;
    if (sector && (!is_power_of_two(sector) || sector > cache->line_bytes || cache->line_bytes / sector > MAX_SECTORS))
        return error_set(err, NO_LOC, "a line of %" PRId64 " B cannot be cut into at most %d sectors of %" PRId64 " B",
                         cache->line_bytes, MAX_SECTORS, sector);
    return true;
}

/* Past MAX_WAYS ways, or a gibibyte in each, conflicts are too rare to tell the cache from a fully associative one. */
CacheShape cache_shape(const CacheModel *cache) {
    int64_t lines = int_max(1, cache->bytes / cache->line_bytes);
    int64_t ways = cache->hashed && cache->ways <= 0 ? HASHED_WAYS : cache->ways;
    if (ways <= 0 || ways > MAX_WAYS || 2 * ways > lines || cache->bytes / ways > MAX_WAY_BYTES)
        ways = lines;
    return (CacheShape){
        .sets = lines / ways,
        .ways = ways,
        .line_bytes = cache->line_bytes,
        .sector_bytes = cache->sector_bytes ? cache->sector_bytes : cache->line_bytes,
        .hashed = cache->hashed && ways < lines,
    };
}

CacheShape cache_write_buffer_shape(const CacheModel *cache) {
    return cache_shape(&(CacheModel){.bytes = CACHE_WRITE_BUFFER_LINES * cache->line_bytes,
                                     .line_bytes = cache->line_bytes,
                                     .sector_bytes = cache->sector_bytes});
}

/* cache.h: what the reuse model and the simulator take a cache to be. */
#pragma once

#include "models/base/error.h"

#include <stdint.h>

/* Stores that pass a cache by are gathered in an LRU buffer of this many lines, and leave it in whole sectors. */
enum { CACHE_WRITE_BUFFER_LINES = 16 };

/* An LRU cache that sees the whole stream, starts empty, and writes its dirty lines back at the end. */
typedef struct {
    int64_t bytes, line_bytes; /* a line is a power of two */
    int64_t sector_bytes;      /* the unit of transfer, if less than a line; else 0 */
    int ways;                  /* 0: fully associative */
    bool hashed;               /* lines are spread over the sets as if at random, so reuse is lost gradually */
    bool write_through;        /* every store also goes to the write buffer, and no line is ever dirty */
    bool no_write_allocate;    /* a store that misses goes to the write buffer; one that hits leaves the order alone */
} CacheModel;

/* What one reference makes one cache exchange with the level below it. */
typedef struct {
    double fill_bytes, write_back_bytes; /* a write-back is charged to the reference that dirtied the line */
    double variance;                     /* of their sum, in bytes squared */
    double conflict_bytes;               /* the part of their sum that a fully associative cache would save */
} Exchange;

/* A cache's geometry, with the defaults filled in. A fully associative cache has one set. */
typedef struct {
    int64_t sets, ways;
    int64_t line_bytes, sector_bytes;
    bool hashed;
} CacheShape;

/* False, with `err` set, if the cache's geometry is not one that can be modelled. */
bool cache_check(const CacheModel *cache, Error *err);
CacheShape cache_shape(const CacheModel *cache);
CacheShape cache_write_buffer_shape(const CacheModel *cache);

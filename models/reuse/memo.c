#include "models/reuse/memo.h"

#include <string.h>

/* All that a prediction depends on, as numbers. */
typedef struct {
    Arena arena;
    VEC(int64_t) words;
    Map ordinals;
} MemoKey;

typedef struct {
    const int64_t *words;
    size_t word_count;
    Reuse reuse;
    Budget after;
} MemoEntry;

static void add_words(MemoKey *key, const int64_t *words, size_t count) {
    for (size_t k = 0; k < count; k++)
        VEC_PUSH(&key->arena, key->words, words[k]);
}

/* The model asks of nodes only which of them are the same. */
static int64_t ordinal_of(MemoKey *key, const Node *node) {
    if (node && !map_get(&key->ordinals, node))
        map_put(&key->arena, &key->ordinals, node, (const void *)(key->ordinals.count + 1));
    return node ? (intptr_t)map_get(&key->ordinals, node) : 0;
}

static void add_form(MemoKey *key, const Affine *form, int depth) {
    add_words(key, form->coefficient, (size_t)depth);
    add_words(key, &form->constant, 1);
}

static void add_reference(MemoKey *key, const Reference *reference) {
    const Polytope *domain = reference->domain;
    const int64_t head[] = {
        ordinal_of(key, reference->access), (int64_t)reference->array, reference->write, reference->non_temporal,
        reference->is_approximate,          reference->bytes,          domain->depth,    (int64_t)domain->cut_count,
        reference->position[domain->depth]};
    add_words(key, head, COUNT_OF(head));
    add_form(key, &reference->address, domain->depth);
    for (int k = 0; k < domain->depth; k++) {
        const int64_t level[] = {reference->position[k], ordinal_of(key, reference->loop[k]), domain->box[k].low,
                                 domain->box[k].high};
        add_words(key, level, COUNT_OF(level));
    }
    for (size_t k = 0; k < domain->cut_count; k++)
        add_form(key, &domain->cuts[k], domain->depth);
}

static void add_cache(MemoKey *key, const CacheModel *cache) {
    const int64_t words[] = {cache->bytes,  cache->line_bytes,    cache->sector_bytes,     cache->ways,
                             cache->hashed, cache->write_through, cache->no_write_allocate};
    add_words(key, words, COUNT_OF(words));
}

static uint64_t fill_key(MemoKey *key, const Stream *stream, const ReuseRequest *request, const Budget *budget) {
    const int64_t head[] = {budget->left,
                            budget->shortcuts,
                            budget->given_up,
                            request->warm,
                            (int64_t)request->cache_count,
                            (int64_t)stream->array_count};
    add_words(key, head, COUNT_OF(head));
    for (size_t c = 0; c < request->cache_count; c++)
        add_cache(key, &request->caches[c]);
    VEC_EACH (reference, stream->references)
        add_reference(key, reference);
    uint64_t hash = 1;
    VEC_EACH (word, key->words)
        hash = hash_mix(hash, (uint64_t)*word);
    return hash | 1;
}

static Reuse copy_of(Arena *arena, const Reuse *reuse, size_t exchange_count) {
    return (Reuse){.exchanges = arena_copy(arena, reuse->exchanges, exchange_count * sizeof(Exchange)),
                   .is_coarse = reuse->is_coarse};
}

static void remember(ReuseMemo *memo, const void *hash, MemoEntry entry, size_t exchange_count) {
    pthread_mutex_lock(&memo->lock);
    entry.words = arena_copy(&memo->arena, entry.words, entry.word_count * sizeof entry.words[0]);
    entry.reuse = copy_of(&memo->arena, &entry.reuse, exchange_count);
    map_put(&memo->arena, &memo->predictions, hash, arena_copy(&memo->arena, &entry, sizeof entry));
    pthread_mutex_unlock(&memo->lock);
}

const Reuse *reuse_recall(Arena *arena, ReuseMemo *memo, const Stream *stream, const ReuseRequest *request,
                          Budget *budget, Error *err) {
    if (!memo || !request->rough) /* the others have steps, which point into their nest */
        return reuse_predict(arena, stream, request, budget, err);
    MemoKey key = {0};
    const void *hash = (const void *)fill_key(&key, stream, request, budget);
    size_t key_bytes = key.words.count * sizeof(int64_t), count = stream->references.count * request->cache_count;
    pthread_mutex_lock(&memo->lock);
    const MemoEntry *known = map_get(&memo->predictions, hash);
    pthread_mutex_unlock(&memo->lock);
    const Reuse *reuse;
    if (known && known->word_count == key.words.count && memcmp(known->words, key.words.items, key_bytes) == 0) {
        Reuse copy = copy_of(arena, &known->reuse, count);
        reuse = arena_copy(arena, &copy, sizeof copy);
        *budget = known->after;
    } else {
        reuse = reuse_predict(arena, stream, request, budget, err);
        if (reuse)
            remember(memo, hash, (MemoEntry){key.words.items, key.words.count, *reuse, *budget}, count);
    }
    arena_release(&key.arena);
    return reuse;
}

void reuse_memo_release(ReuseMemo *memo) {
    pthread_mutex_destroy(&memo->lock);
    arena_release(&memo->arena);
}

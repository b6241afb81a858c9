#include "tests/support/stream_text.h"

#include "models/base/integer.h"
#include "models/base/text.h"
#include "tests/support/test.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    char *rest;
    char letters[STREAM_MAX_DEPTH + 1];
    Stream stream;
} StreamReader;

static char *next_word(StreamReader *reader) { return strtok_r(NULL, " \n", &reader->rest); }

/* Reads up to a comma, which it skips. */
static Affine read_affine(const StreamReader *reader, char **text) {
    Affine affine = {0};
    while (**text && **text != ',') {
        int64_t sign = 1;
        for (; **text == '+' || **text == '-'; ++*text)
            sign = **text == '-' ? -sign : sign;
        int64_t factor = sign * (isdigit(**text) ? strtoll(*text, text, 10) : 1);
        if (!isalpha(**text)) {
            affine.constant += factor;
            continue;
        }
        const char *letter = strchr(reader->letters, *(*text)++);
        assert_non_null(letter);
        affine.coefficient[letter - reader->letters] += factor;
    }
    *text += **text == ',';
    return affine;
}

static Affine scaled(Affine affine, int64_t factor) {
    for (int k = 0; k < STREAM_MAX_DEPTH; k++)
        affine.coefficient[k] *= factor;
    affine.constant *= factor;
    return affine;
}

/* The cuts stay as they are written, so the model meets redundant ones and empty domains too. */
static const Polytope *constrain(StreamReader *reader, const Polytope *outer, int64_t sign, int64_t own_factor) {
    Polytope *domain = arena_copy(reader->arena, outer, sizeof *outer);
    AffineList cuts = {(Affine *)outer->cuts, outer->cut_count, outer->cut_count}; /* full, so a push copies it */
    for (char *text = next_word(reader); *text;) {
        Affine cut = scaled(read_affine(reader, &text), sign);
        if (own_factor)
            cut.coefficient[domain->depth - 1] = own_factor;
        VEC_PUSH(reader->arena, cuts, cut);
    }
    domain->cuts = cuts.items;
    domain->cut_count = cuts.count;
    return domain;
}

static void read_access(StreamReader *reader, Reference reference, const char *kind) {
    reference.access = ARENA_NEW(reader->arena, Node);
    reference.write = !text_equal(kind, "load");
    reference.non_temporal = text_equal(kind, "stream");
    reference.array = (size_t)(next_word(reader)[0] - 'a');
    reference.bytes = strtoll(next_word(reader), NULL, 10);
    char *index = next_word(reader);
    reference.address = scaled(read_affine(reader, &index), reference.bytes);
    if (reference.array >= reader->stream.array_count)
        reader->stream.array_count = reference.array + 1;
    VEC_PUSH(reader->arena, reader->stream.references, reference);
}

/* Returns the position after the body. */
static int read_body(StreamReader *reader, Reference around) {
    int depth = around.domain->depth;
    for (const char *word; (word = next_word(reader)) && !text_equal(word, "end"); around.position[depth]++) {
        Reference inner = around;
        if (text_equal(word, "for")) {
            reader->letters[depth] = next_word(reader)[0];
            inner.loop[depth] = ARENA_NEW(reader->arena, Node);
            inner.domain = polytope_extend(reader->arena, around.domain, WHOLE_RANGE);
            inner.domain = constrain(reader, inner.domain, -1, 1);
            inner.domain = constrain(reader, inner.domain, 1, -1);
            read_body(reader, inner);
            reader->letters[depth] = '\0';
        } else if (text_equal(word, "if")) {
            inner.domain = constrain(reader, inner.domain, 1, 0);
            around.position[depth] = read_body(reader, inner);
        } else {
            read_access(reader, inner, word);
        }
    }
    return around.position[depth];
}

Stream stream_from_text(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    StreamReader reader = {.arena = arena, .rest = arena_vprintf(arena, format, args)};
    va_end(args);
    read_body(&reader, (Reference){.domain = ARENA_NEW(arena, Polytope)});
    return reader.stream;
}

enum { RANDOM_ARRAYS = 4, RANDOM_DEPTH = 3 };

typedef struct {
    Text text;
    Random *random;
    struct {
        int rank, bytes;
        int64_t pitch;
    } arrays[RANDOM_ARRAYS];
} StreamWriter;

static int64_t choose(StreamWriter *w, int64_t low, int64_t high) { return random_between(w->random, low, high); }
static bool one_in(StreamWriter *w, int64_t cases) { return choose(w, 1, cases) == 1; }

/* One access, or a few to neighbouring elements, under the first `depth` of i, j and k. */
static void write_accesses(StreamWriter *w, int depth) {
    int array = (int)choose(w, 0, RANDOM_ARRAYS - 1);
    int64_t pitches[RANDOM_DEPTH] = {0}, pitch = 1;
    Text index = {.arena = w->text.arena};
    int level = one_in(w, 3) ? (int)choose(w, 0, depth - 1) : depth - 1;
    for (int d = 0; d < w->arrays[array].rank; d++, pitch *= w->arrays[array].pitch) {
        pitches[d] = pitch;
        int64_t step = one_in(w, 12) ? -1 : one_in(w, 12) ? 2 : 1;
        text_printf(&index, "%+ld%c", (long)(step * pitch), "ijk"[level]);
        if (one_in(w, 15))
            text_printf(&index, "%+ld%c", (long)pitch, "ijk"[choose(w, 0, depth - 1)]);
        level = (level + (int)choose(w, 1, int_max(1, depth - 1))) % depth;
    }
    for (int64_t copies = one_in(w, 3) ? choose(w, 2, 4) : 1, offset = 0; copies--;) {
        text_printf(&w->text, "%s %c %d %s%+ld ", one_in(w, 3) ? "store" : "load", 'a' + array, w->arrays[array].bytes,
                    text_string(&index), (long)offset);
        offset = choose(w, -1, 1) * pitches[choose(w, 0, w->arrays[array].rank - 1)];
    }
}

static void write_loop(StreamWriter *w, int level, int depth, const int64_t *last, int64_t tile) {
    char own = "ijk"[level], outer = "ijk"[level ? choose(w, 0, level - 1) : 0];
    long high = (long)last[level], band = (long)choose(w, 1, 1 + high / 3);
    int64_t shape = level ? choose(w, 0, 9) : 9;
    if (tile)
        text_printf(&w->text, "for %c %ld%c %ld%c+%ld,%ld ", own, (long)tile, "xyz"[level], (long)tile, "xyz"[level],
                    (long)tile - 1, high);
    else if (shape == 0)
        text_printf(&w->text, "for %c 0 %c,%ld ", own, outer, high);
    else if (shape == 1)
        text_printf(&w->text, "for %c %c+1 %ld ", own, outer, high);
    else if (shape == 2)
        text_printf(&w->text, "for %c 0,%c-%ld %ld,%c+%ld ", own, outer, band, high, outer, band);
    else
        text_printf(&w->text, "for %c %ld %ld ", own, (long)choose(w, 0, 1), high);
    bool guarded = level && one_in(w, 12);
    if (guarded)
        text_printf(&w->text, "if %c+%c-%ld ", own, outer, high / 2);
    if (level + 1 < depth && one_in(w, 4))
        write_accesses(w, level + 1);
    for (int64_t loops = level + 1 == depth ? 0 : one_in(w, 5) ? 2 : 1; loops--;)
        write_loop(w, level + 1, depth, last, tile);
    for (int64_t accesses = level + 1 == depth ? choose(w, 1, 3) : one_in(w, 4); accesses--;)
        write_accesses(w, level + 1);
    text_printf(&w->text, guarded ? "end end " : "end ");
}

const char *random_stream_text(Arena *arena, Random *random, double accesses) {
    StreamWriter w = {.text = {.arena = arena}, .random = random};
    int depth = (int)choose(&w, 2, RANDOM_DEPTH), nests = (int)choose(&w, 1, 3), steps = one_in(&w, 4) ? 3 : 1;
    int64_t size = (int64_t)pow(accesses / (3.0 * nests * steps), 1.0 / depth);
    for (int a = 0; a < RANDOM_ARRAYS; a++) {
        w.arrays[a].rank = (int)choose(&w, 1, one_in(&w, 3) ? depth : 2);
        w.arrays[a].bytes = one_in(&w, 8) ? 2 : one_in(&w, 3) ? 4 : 8;
        w.arrays[a].pitch = one_in(&w, 4) ? (size + 17) / 16 * 16 : size + choose(&w, 2, 9);
    }
    if (steps > 1)
        text_printf(&w.text, "for t 1 %d ", steps);
    while (nests--) {
        int own_depth = one_in(&w, 4) ? depth - 1 : depth;
        int64_t last[RANDOM_DEPTH], tile = one_in(&w, 4) ? choose(&w, 3, 3 + size / 3) : 0;
        for (int k = 0; k < RANDOM_DEPTH; k++)
            last[k] = one_in(&w, 2) ? size : choose(&w, size / 2, size);
        for (int k = 0; tile && k < own_depth; k++)
            text_printf(&w.text, "for %c 0 %ld ", "xyz"[k], (long)(last[k] / tile));
        write_loop(&w, 0, own_depth, last, tile);
        for (int k = 0; tile && k < own_depth; k++)
            text_printf(&w.text, "end ");
    }
    return text_string(&w.text);
}

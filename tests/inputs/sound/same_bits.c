// One value or place under two spellings. The figures are those of runs.
#include <stdint.h>
#include <string.h>

#define EACH(i, count) for (int i = 0; i < (count); i++)
#define SCALE(count) EACH(i, count) x[i] *= 2

// want: --function flagged --set flags=2147483649 --target toy.yaml => certainty != derived or flops == 3005
// want: --function flagged --set flags=1 --target toy.yaml => certainty == derived and flops == 5
void flagged(uint32_t flags, float *x) {
    if ((flags & 0x80000000u) == 0x80000000u)
        SCALE(3000);
    SCALE(5);
}

static uint64_t scaled(uint64_t a, uint64_t b, uint64_t c) { return (unsigned __int128)a * b / c; }

// want: --function wide_product --target toy.yaml => certainty != derived or flops == 3000
void wide_product(float *x) { SCALE(scaled(60000000000, 1000000000, 20000000000000000)); }

// want: --function share --set a=0,b=0 --target toy.yaml => certainty != derived or flops == 1
// want: --function share --set a=1,b=2 --target toy.yaml => certainty == derived and flops == 3001
void share(int a, int b, float *x) {
    if ((double)a / b >= 0.5)
        SCALE(3000);
}

typedef struct {
    struct {
        float *data;
        int stride;
    } planes[2];
} Picture;

// Two planes of 12000 bytes, and the line of pointers.
// want: --function planes --set n=3000 --target toy.yaml => footprint_bytes < 24300
void planes(int n, Picture *p) {
    EACH(k, 2) EACH(i, n) p->planes[k].data[i] *= 2;
    EACH(i, n) p->planes[1].data[i] += 1;
}

typedef struct {
    float *channels[2];
} Frame;

// want: --function frames --set n=3000 --target toy.yaml => footprint_bytes > 48000 and footprint_bytes < 48400
void frames(int n, Frame *q) {
    EACH(j, 2) EACH(k, 2) EACH(i, n) q[j].channels[k][i] *= 2;
    EACH(j, 2) EACH(i, n) q[j].channels[1][i] += 1;
}

static float samples[3000];
static struct {
    float *cursor;
    float buffer[3000];
} ring = {samples};

// want: --function through_ring --target toy.yaml => certainty != derived or footprint_bytes < 12300
void through_ring(float *x) { EACH(k, 3000) x[0] += ring.cursor[k] * samples[k]; }

static const char title[1000] = "abc:def";

// want: --function after_colon --target toy.yaml => certainty != derived or footprint_bytes < 1100
void after_colon(float *x) {
    const char *rest = strchr(title, ':');
    EACH(k, 900) x[0] += rest[k] + title[k];
}

static const float window[128] = {1, 2, [127] = 3};

// want: --function copied_table --target toy.yaml => footprint_bytes == 1088
void copied_table(float *x) {
    float w[128];
    memcpy(w, window, sizeof w);
    EACH(k, 128) x[0] += w[k];
}

// want: --function until_flagged --set flags=2147483650 --target toy.yaml => certainty != derived or flops == 0
void until_flagged(uint32_t flags, float *x) {
    EACH(k, 3000) {
        if ((flags & 0x80000000u) == 0x80000000u)
            break;
        x[k] *= 2;
    }
}

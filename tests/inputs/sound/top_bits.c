// Unsigned numbers with their top bit set. The figures follow from the code.
#include <stdint.h>

#define SCALE(count) for (int i = 0; i < (count); i++) x[i] *= 2

// want: --function phase --set n=3000 --target toy.yaml => certainty == derived and flops == 1499
void phase(int n, float *x) {
    uint32_t at = 0;
    for (int k = 0; k < n; k++, at += 1431655u)
        if (at >= 0x80000000u) x[k] *= 2;
}

// want: --function tagged --set n=3000,tag=3735928559 --target toy.yaml => certainty == derived and flops == 3001
void tagged(int n, uint32_t tag, float *x) {
    if (tag == 0xDEADBEEFu) SCALE(n);
    x[0] *= 2;
}

// want: --function read_as_signed --set c=200 --target toy.yaml => certainty != derived or flops == 44
// want: --function read_as_signed --set c=20 --target toy.yaml => certainty == derived and flops == 120
void read_as_signed(uint8_t c, float *x) { SCALE((int8_t)c + 100); }

// want: --function all_ones --set n=3000 --target toy.yaml => certainty != derived or flops == 615
void all_ones(int n, float *x) { SCALE((int)(UINT64_MAX % n)); }

// want: --function bytes_in_table --set n=3000,m=2 --target toy.yaml => certainty != derived or flops == 184
void bytes_in_table(int n, int m, float *x) {
    uint8_t counts[2] = {n, 0};
    SCALE(counts[m - 2]);
}

// Integer arithmetic: what counts as work, and what wraps.
#include <stdint.h>

// want: --function total --set n=1000 --target toy.yaml => int_ops == 1e6
long total(int n, const int *d) {
    long sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) sum += d[i * n + j];
    return sum;
}

// want: --function convolve --set n=1024,filters=64,taps=3,channels=64 --target ethos-u55 => int_ops == 25165824
void convolve(int n, int filters, int taps, int channels, const int8_t *in, const int8_t *w, int32_t *out) {
    for (int i = 0; i < n; i++)
        for (int o = 0; o < filters; o++) {
            int32_t sum = 0;
            for (int t = 0; t < taps; t++)
                for (int c = 0; c < channels; c++) sum += in[(i + t) * channels + c] * w[(o * taps + t) * channels + c];
            out[i * filters + o] = sum;
        }
}

// want: --function difference_wraps --set n=10,m=20 --target toy.yaml => certainty != derived or agrees 100 832 832 832 832 832
void difference_wraps(unsigned long n, unsigned long m, double *a) {
    for (unsigned long i = 0; i < 100 && i < n - m; i++) a[i] += 1;
}

// An oscillator's phase wraps by design. A remark does not make a wrong figure derived.
// want: --function oscillator --set n=5000,step=1073741824 --target toy.yaml => certainty != derived or agrees 5000 20288 20288 20032 20288 20032
void oscillator(int n, unsigned step, float *out, const float *wave) {
    unsigned phase = 0;
    for (int i = 0; i < n; i++, phase += step) out[i] = wave[phase >> 20] * 2;
}

// want: --function rounded_bound --set n=93 --target toy.yaml => certainty != derived or agrees 94 768 768 768 768 768
void rounded_bound(int n, double *a) {
    double dt = 1.0 / n;
    int steps = (int)(1.0 / dt);
    for (int i = 0; i < steps; i++) a[i] += 1;
}

// A size is no data for having been in an array. One that is made from data is.
// want: --function size_read_back --set n=100 --target toy.yaml => certainty == derived and int_ops == 0
void size_read_back(int n, int *d, double *a) {
    d[2] = n / 2 + 1;
    int m = d[2];
    d[3] = m + 1;
    for (int i = 0; i < n; i++)
        if (i > 2 * m - 9) a[i] += 1;
}

// want: --function data_read_back --set n=100 --target toy.yaml => int_ops == 200
void data_read_back(int n, int *d) {
    for (int i = 0; i < n; i++) {
        d[1] = d[0] * 3;
        d[2] = d[1] + 1;
    }
}

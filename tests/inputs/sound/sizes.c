// Sizes that are assumed must fit together, and sizes that are given must be easy to give.

// want: --function convolve --target ryzen-7950x => sizes.stride.value == 1 and sizes.kh.value == 3 and sizes.h.value/sizes.oh.value == 1 within 0.1
void convolve(int h, int w, int channels, int filters, int kh, int kw, int oh, int ow, int stride, int pad,
              const float *in, const float *weights, float *out) {
    for (int y = 0; y < oh; y++)
        for (int x = 0; x < ow; x++)
            for (int o = 0; o < filters; o++) {
                float sum = 0;
                for (int r = 0; r < kh; r++)
                    for (int s = 0; s < kw; s++) {
                        int iy = y * stride - pad + r, ix = x * stride - pad + s;
                        if (iy < 0 || iy >= h || ix < 0 || ix >= w) continue;
                        for (int c = 0; c < channels; c++)
                            sum += in[(iy * w + ix) * channels + c] * weights[((o * kh + r) * kw + s) * channels + c];
                    }
                out[(y * ow + x) * filters + o] = sum;
            }
}

// One bound is one unknown, however many loops it bounds, and the groups share out the arrays.
// want: --function zones --set count=10,n=1e6 --target xeon-8480 => sizes.length.value == 1e5 and certainty == assumed and free_sizes.0.name == length and omits trips@
// want: --function zones --set count=11,n=1e6,length=1000 --target xeon-8480 => flops == 1055000
// want: --function zones --set count=11,n=1e6 --trips 29=10,30=100 --target xeon-8480 => flops == 1004510 and certainty == derived
// want: --function zones --set count=10,n=1e6 --trips 29=10 --target xeon-8480 => flops == 5000100 and certainty == assumed
void zones(int count, int n, const int *lengths, double *restrict a, double *restrict b, const double *restrict c) {
    for (int z = 0; z < count; z++) {
        int length = lengths[z];
        for (int i = 0; i < length; i++) a[i] *= 2;
        for (int i = 0; i < length; i++) b[i] += a[i] * c[i] + c[i] * c[i];
    }
    for (int i = 0; i < n; i++) a[i] += b[i];
}

static void twice(int n, double *a) {
    for (int i = 0; i < n; i++) a[i] *= 2;
}

// A loop that also runs to another bound does not follow the first.
// want: --function two_bounds --set count=10,first=7 --target xeon-8480 => certainty == assumed
void two_bounds(int count, const int *firsts, const int *seconds, double *a, double *b) {
    for (int z = 0; z < count; z++) {
        int first = firsts[z];
        for (int i = 0; i < first; i++) b[i] += 1;
        twice(first, a);
        twice(seconds[z], a);
    }
}

struct Model {
    struct { int width, depth; } shape;
    struct { float *up, *down; } weights;
    float *x, *y;
};
// want: --function forward --set width=4096,depth=32 --target h100-sxm => memory_bytes == 4294967296 within 0.03
// want: --function forward --set n=4096,shape.depth=32 --target h100-sxm --with 'type weights.*=int8' => memory_bytes == 1073741824 within 0.03
// want: --function forward --set width=4096,depth=32 --target h100-sxm --with 'type up=int8' => memory_bytes == 2684354560 within 0.03
// want: --function forward --set 'width=8,model->shape.width=10,depth=1' --target xeon-8480 => flops == 400
// want: --function forward --target xeon-8480 => free_sizes.0.name == width and free_sizes.1.name == depth
void forward(struct Model *model) {
    long n = model->shape.width;
    for (long l = 0; l < model->shape.depth; l++) {
        for (long i = 0; i < n; i++)
            for (long j = 0; j < n; j++) model->y[i] += model->weights.up[(l * n + i) * n + j] * model->x[j];
        for (long i = 0; i < n; i++)
            for (long j = 0; j < n; j++) model->x[i] += model->weights.down[(l * n + i) * n + j] * model->y[j];
    }
}

struct Vector {
    int rows;
    double *data;
};
// want: --function both --set rows=10 --target xeon-8480 => status == 2
// want: --function both --set 'a->rows=10,b->rows=20' --target xeon-8480 --with 'type data=float' => status == 2
// want: --function both --set 'a->rows=10,b->rows=20' --target xeon-8480 => flops == 30
void both(struct Vector *a, struct Vector *b) {
    twice(a->rows, a->data);
    twice(b->rows, b->data);
}

// For one token the weights are the data, so their sides are large.
// want: --function layer --target xeon-8480 => sizes.dim.value > 1000
void layer(int dim, int tokens, const float *w, const float *x, float *y, float *scores) {
    for (int i = 0; i < dim; i++)
        for (int j = 0; j < dim; j++) y[i] += w[i * dim + j] * x[j];
    for (int t = 0; t < tokens; t++) scores[t] *= 2;
}

// want: --function checked --set n=100 --target xeon-8480 => sizes.debug.value == 0 and flops == 100 and certainty == assumed
void checked(int n, int debug, double *a, double *b) {
    twice(n, a);
    if (debug) twice(n, b);
}

struct Level {
    struct Level *coarser;
    double *x;
};
// The first level, and three below it.
// want: --function cycle --set n=100 --target xeon-8480 => flops == 400 and certainty == assumed
void cycle(struct Level *level, int n) {
    twice(n, level->x);
    if (level->coarser) cycle(level->coarser, n);
}

// Both are the length of `x`.
// want: --function clear_and_add --set rows=5000 --target xeon-8480 => sizes.length.value == 5000
// want: --function clear_and_add --target xeon-8480 => sizes.length.value/sizes.rows.value == 1
void clear_and_add(int length, int rows, double *x, const double *matrix) {
    for (int i = 0; i < length; i++) x[i] = 0;
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < 27; j++) x[i] += matrix[27 * i + j];
}

// Data may be negative, though no size is.
// want: --function if_negative --target xeon-8480 => certainty == assumed
// want: --function if_negative --set sum=3 --target xeon-8480 => certainty == derived and flops == 0
void if_negative(int *v, double *a) {
    for (int i = 0; i < 100; i++) v[i % 10] += i;
    int sum = v[3];
    if (sum < 0) twice(1000, a);
}

// Nor need an argument, a field or a global be, unless it is given.
// want: --function by_argument --set n=10 --target xeon-8480 => certainty == assumed
// want: --function by_argument --set n=10,d=0 --target xeon-8480 => certainty == derived and flops == 0
void by_argument(int n, int d, double *a) {
    if (d < 0) twice(n, a);
}

// want: --function by_case --target xeon-8480 => certainty == assumed
void by_case(const struct Vector *v) {
    switch (v->rows) {
    case -1: twice(1000, v->data);
    }
}

// want: --function by_real --target xeon-8480 => certainty == assumed
void by_real(int d, double *a) {
    if ((double)d < 0) twice(1000, a);
}

// want: --function by_unsigned --target xeon-8480 => certainty == derived and flops == 1000
void by_unsigned(unsigned d, double *a) {
    if ((long)d >= 0) twice(1000, a);
}

// A stride through a vector is 1 unless it is given, also beside a packed triangle.
// want: --function packed_update --target toy.yaml => sizes.step.value == 1
void packed_update(int n, int step, const double *x, double *packed) {
    for (int j = 0, first = 0; j < n; first += ++j)
        for (int k = first, at = 0; k <= first + j; k++, at += step) packed[k] += x[at];
}

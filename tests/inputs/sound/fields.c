// Setting the pointers of a structure through a table leaves its sizes known.
// want: --function main --target xeon-8480 => flops == 200 and certainty == derived
#include <stdlib.h>

struct Tensors {
    int n;
    float *a, *b;
};

int main(void) {
    struct Tensors t = {100};
    float *block = malloc(800), **fields[] = {&t.a, &t.b};
    for (int k = 0; k < 2; k++) *fields[k] = block + 100 * k;
    for (int i = 0; i < t.n; i++) t.a[i] += 2 * t.b[i];
}

// A store at a varying index ends what a fill, an initialiser or a copy put in a member array, and nothing else.
typedef struct { int rank; int dim[4]; } Shape;
typedef struct { int dim[4]; int rank; } ShapeLast;
typedef struct { int rank; int dim[3]; } ShapeInWords;
#define SET_DIMS(s) for (int k = 0; k < 3; k++) (s).dim[k] = n
#define SCALE(count) for (int i = 0; i < (count); i++) x[i] *= 2

// want: --function after_zeros --set n=3000 --target toy.yaml => certainty != derived or flops == 3000
void after_zeros(int n, float *x) { Shape s = {0}; SET_DIMS(s); SCALE(s.dim[2]); }

// want: --function after_initialiser --set n=3000 --target toy.yaml => certainty != derived or flops == 3000
void after_initialiser(int n, float *x) { Shape s = {4, {1, 1, 1, 1}}; SET_DIMS(s); SCALE(s.dim[2]); }

// want: --function after_fill_of_argument --set n=3000 --target toy.yaml => certainty != derived or flops == 3000
void after_fill_of_argument(int n, Shape *s, float *x) { __builtin_memset(s, 0, sizeof *s); SET_DIMS(*s); SCALE(s->dim[2]); }

// want: --function copied_afterwards --set n=3000 --target toy.yaml => certainty != derived or flops == 3000
void copied_afterwards(int n, float *x) { Shape s = {0}; SET_DIMS(s); Shape t = s; SCALE(t.dim[2]); }

// want: --function field_before --set n=3000 --target toy.yaml => certainty == derived and flops == 40
void field_before(int n, float *x) { Shape s = {40, {1, 1, 1, 1}}; SET_DIMS(s); SCALE(s.rank); }

// want: --function field_behind --set n=3000 --target toy.yaml => certainty == derived and flops == 40
void field_behind(int n, float *x) { ShapeLast s = {{1, 1, 1, 1}, 40}; SET_DIMS(s); SCALE(s.rank); }

static void in_words(ShapeInWords s, int n, float *x) { SET_DIMS(s); SCALE(s.dim[0]); }
// want: --function passed_in_words --set n=3000 --target toy.yaml => certainty != derived or flops == 3000
void passed_in_words(int n, float *x) { ShapeInWords s; s.rank = 2, s.dim[0] = s.dim[1] = s.dim[2] = 5; in_words(s, n, x); }

// want: --function copied_by_bytes --set n=3000 --target toy.yaml => certainty != derived or flops == 3000
void copied_by_bytes(int n, float *x) {
    ShapeLast s = {{1, 1, 1, 1}, 40}, t = {{2, 2, 2, 2}, n};
    for (unsigned k = 0; k < sizeof s; k++) ((char *)&s)[k] = ((char *)&t)[k];
    SCALE(s.rank);
}

// want: --function pointer_copied_by_bytes --set n=3000 --target toy.yaml => certainty != derived or footprint_bytes > 23000
void pointer_copied_by_bytes(int n, float *x) {
    struct { float *data; long count; } a = {x, 1}, b = {x + n, 1};
    for (unsigned k = 0; k < sizeof a; k++) ((char *)&a)[k] = ((char *)&b)[k];
    for (int k = 0; k < n; k++) a.data[k] += x[k];
}

union { int whole; float real; } either = {500};
// want: --function stored_as_real --target toy.yaml => certainty != derived or flops == 100
void stored_as_real(float *x) { either.real = 0; SCALE(either.whole + 100); }

// want: --function pointer_moves_on --set n=3000,m=2 --target toy.yaml => certainty != derived or flops == 3000
void pointer_moves_on(int n, int m, float *x) {
    int a = 5, b = 6, *p = &a;
    for (int k = 0; k < m; k++) *p = n, p = &b;
    SCALE(b);
}

int lanes[4] __attribute__((aligned(16))) = {5, 5, 5, 5};
// want: --function stored_as_vector --set n=3000 --target toy.yaml => certainty != derived or flops == 3000
void stored_as_vector(int n, float *x) {
    typedef int Four __attribute__((vector_size(16)));
    *(Four *)lanes = (Four){n, n, n, n};
    SCALE(lanes[2]);
}

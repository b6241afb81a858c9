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

// run: --set 'n=64,rows=16,grid->width=32,grid->height=8,shape.x=8,shape.y=4,buffer->used=80,count=128,end-begin=48'
#include <stdlib.h>
#include <string.h>

// 16 rows of 512 bytes, and 128 bytes of pointers
// expect rows_by_pointer: flops=1024 footprint_bytes=8320 certainty=derived
void rows_by_pointer(int rows, int n, double **a) {
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < n; j++) a[i][j] += 1;
}

// The rows are `data`, so it counts once.
// expect rows_into_a_block: flops=2048 footprint_bytes=8320 certainty=derived
void rows_into_a_block(int rows, int n, double *data) {
    double **a = malloc(rows * sizeof *a);
    for (int i = 0; i < rows; i++) a[i] = data + i * n;
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < n; j++) a[i][j] += 1;
    for (int i = 0; i < rows * n; i++) data[i] *= 2;
}

typedef struct {
    int width, height;
    float *now, *next;
} Grid;

// expect swapped_fields: flops=768 certainty=derived
void swapped_fields(Grid *grid) {
    for (int t = 0; t < 3; t++) {
        for (int i = 0; i < grid->width * grid->height; i++) grid->next[i] = 2 * grid->now[i];
        float *old = grid->now;
        grid->now = grid->next;
        grid->next = old;
    }
}

typedef struct {
    int x, y;
} Shape;

// expect small_struct_by_value: flops=32 certainty=derived
void small_struct_by_value(Shape shape, double *a) {
    for (int y = 0; y < shape.y; y++)
        for (int x = 0; x < shape.x; x++) a[y * shape.x + x] += 1;
}

// expect passes_a_struct: flops=192 certainty=derived
void passes_a_struct(int n, double *a) { small_struct_by_value((Shape){n, 3}, a); }

typedef struct {
    int used;
    int items[100];
} Buffer;

// expect array_inside_a_struct: int_ops=80 certainty=derived
void array_inside_a_struct(Buffer *buffer) {
    for (int i = 0; i < buffer->used; i++) buffer->items[i] += 7;
}

int count;
double *values;

// expect global_size: flops=128 footprint_bytes=1024 certainty=derived
void global_size(void) {
    for (int i = 0; i < count; i++) values[i] += 1;
}

// expect between_pointers: flops=48 certainty=derived
double between_pointers(const double *begin, const double *end) {
    double sum = 0;
    while (begin != end) sum += *begin++;
    return sum;
}

// expect offsets_from_a_table: flops=256 certainty=derived
void offsets_from_a_table(int n, const double *in, double *out) {
    static const int offsets[] = {0, 1, 8, 9};
    for (int i = 0; i < n; i++)
        for (int k = 0; k < 4; k++) out[i] += in[i + offsets[k]];
}

// expect copies: flops=0 footprint_bytes=1536 levels.-1.write_bytes=1024 certainty=derived
void copies(int n, const double *from, double *to, double *zeros) {
    memcpy(to, from, n * sizeof *to);
    memset(zeros, 0, n * sizeof *zeros);
}

typedef struct {
    double x, y, z, mass;
} Body;

// expect struct_copied_out: flops=128 footprint_bytes=2048 certainty=derived
double struct_copied_out(int n, const Body *bodies) {
    double sum = 0;
    for (int i = 0; i < n; i++) {
        Body body = bodies[i];
        sum += body.x * body.mass;
    }
    return sum;
}

// expect allocated_aligned: flops=64 footprint_bytes=512 certainty=derived arrays.0.name=block
void allocated_aligned(int n) {
    double *block;
    if (posix_memalign((void **)&block, 64, n * sizeof *block)) return;
    for (int i = 0; i < n; i++) block[i] = i * 0.5;
}

double fixed[8][32];

// expect past_the_dimension: flops=512 certainty=assumed assumptions.0.message~dimension
void past_the_dimension(int n) {
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < n; j++) fixed[i][j] += 1;
}

// 63 * 64 * 1000000 is past 2^31 before it is divided.
// expect overflows_on_the_way: certainty=assumed assumptions.0.message~overflows
void overflows_on_the_way(int n, double *a) {
    for (int i = 0; i < n; i++) a[i * n * 1000000 / 1048576] += 1;
}

// The two elements lie in different lines, so each of the 64 iterations brings in two.
// expect neighbours_across_lines: levels.-1.read_bytes=8192 levels.-1.write_bytes=8192 certainty=derived
void neighbours_across_lines(int n, double *a) {
    for (int i = 0; i < n; i++) {
        a[16 * i + 7] *= 2;
        a[16 * i + 8] *= 2;
    }
}

// So do the two halves of `x`.
struct __attribute__((packed)) straddling {
    char head[60];
    double x;
    char tail[60];
};
// expect field_across_lines: levels.-1.read_bytes=8192 levels.-1.write_bytes=8192 certainty=derived
void field_across_lines(int n, struct straddling *p) {
    for (int i = 0; i < n; i++) p[i].x += 1;
}

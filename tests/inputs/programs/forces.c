/* A program whose time lies in one nest, behind a pointer. */
#include <stdlib.h>

struct System {
    int n;
    double *x, *v, *force;
    void (*find_forces)(struct System *);
};

static void add_scaled(int n, double s, double *y, const double *x) {
    for (int i = 0; i < n; i++) y[i] += s * x[i];
}

static void pairs(struct System *s) {
    for (int i = 0; i < s->n - 64; i++)
        for (int j = 1; j < 64; j++) s->force[i] += 1 / (s->x[i + j] - s->x[i]);
}

static struct System *make(int n) {
    struct System *s = malloc(sizeof *s);
    *s = (struct System){n, malloc(8L * n), calloc(n, 8), calloc(n, 8), pairs};
    for (int i = 0; i < n; i++) s->x[i] = i;
    return s;
}

int main(void) {
    struct System *s = make(4000000);
    for (int step = 0; step < 50; step++) {
        add_scaled(s->n, 0.5, s->v, s->force);
        add_scaled(s->n, 1.0, s->x, s->v);
        s->find_forces(s);
        add_scaled(s->n, 0.5, s->v, s->force);
    }
}

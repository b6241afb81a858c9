/* A program whose work depends on its input: `mesh CELLS [STATUS]`. */
#include <stdlib.h>

enum { REGIONS = 4, NEIGHBOURS = 5, REACH = 1000 };

typedef struct {
    int cells, counts[REGIONS], *members[REGIONS];
    int *starts, *neighbours, *near, *anywhere;
    double *value, *next;
} Mesh;

void smooth(int cells, const int *starts, const int *neighbours, const double *value, double *next) {
    for (int i = 0; i < cells; i++)
        for (int k = starts[i]; k < starts[i + 1]; k++) next[i] += value[neighbours[k]];
}

void heat(Mesh *mesh) {
    for (int r = 0; r < REGIONS; r++)
        for (int i = 0; i < mesh->counts[r]; i++) mesh->value[mesh->members[r][i]] *= 2;
}

void cool(Mesh *mesh) {
    for (int i = 0; i < mesh->cells; i++) mesh->value[i] = mesh->value[i] / 2 - 1;
}

double sample(int cells, const int *near, const int *anywhere, const double *value) {
    double sum = 0;
    for (int i = 0; i < cells; i++) {
        sum += value[near[i]];
        sum += value[anywhere[i]];
        if (anywhere[i] % 4 == 0 && near[i] >= 0) sum *= 0.5;
    }
    return sum;
}

int main(int argc, char **argv) {
    int cells = atoi(argv[1]);
    Mesh mesh = {cells, .starts = calloc(cells + 1, sizeof(int)), .neighbours = calloc(cells * NEIGHBOURS, sizeof(int)),
                 .near = calloc(cells, sizeof(int)), .anywhere = calloc(cells, sizeof(int)),
                 .value = calloc(cells, sizeof(double)), .next = calloc(cells, sizeof(double))};
    for (int r = 0; r < REGIONS; r++) mesh.members[r] = calloc(cells, sizeof(int));
    for (int i = 0; i < cells; i++) {
        int r = rand() % REGIONS;
        mesh.members[r][mesh.counts[r]++] = i;
        mesh.starts[i + 1] = (i + 1) * NEIGHBOURS;
        for (int k = 0; k < NEIGHBOURS; k++) mesh.neighbours[i * NEIGHBOURS + k] = (i + 100 * k) % cells;
        mesh.near[i] = (i + rand() % (2 * REACH)) % cells;
        mesh.anywhere[i] = rand() % cells;
        mesh.value[i] = 1;
    }
    void (*volatile step)(Mesh *) = argv[1][0] == '0' ? cool : heat;
    while (mesh.value[0] < 100) {
        step(&mesh);
        smooth(cells, mesh.starts, mesh.neighbours, mesh.value, mesh.next);
    }
    return sample(cells, mesh.near, mesh.anywhere, mesh.value) < 0 || argc > 2;
}

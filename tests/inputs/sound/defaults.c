// A program's defaults hold unless the user gives other values. They stay assumed, as its input may change them.
// want: --function main --target xeon-8480 => flops == 7530 and certainty == assumed and sizes.steps.value == 7
// want: --function main --set cells=10,steps=2,rows=3,extra=1 --target xeon-8480 => flops == 54
// want: --function main --set cells=10,steps=2,rows=3,extra=1,check=1 --target xeon-8480 => flops == 64
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Options {
    int cells, check;
    char name[32];
    int rows;
};
static int extra = 450, width, height;

static void parse(int argc, char **argv, struct Options *options) {
    for (int k = 1; k < argc; k++) {
        if (!strcmp(argv[k], "-n")) options->cells = atoi(argv[++k]);
        if (!strcmp(argv[k], "-e")) extra = atoi(argv[++k]);
        if (!strcmp(argv[k], "-c")) options->check = 1;
    }
}

static void scale(int n, double *a) {
    for (int i = 0; i < n; i++) a[i] *= 2;
}

int main(int argc, char **argv) {
    struct Options options;
    options.cells = 1000;
    options.check = 0;
    options.rows = 50;
    strcpy(options.name, "run");
    parse(argc, argv, &options);
    scanf("%d", &options.rows);
    int steps = argc > 9 ? atoi(argv[9]) : 7;
    FILE *file = fopen("grid.txt", "r");
    if (file) {
        fscanf(file, "%d %d", &width, &height);
    } else {
        width = 5;
        height = 6;
    }
    double *a = malloc(8 << 20);
    for (int t = 0; t < steps; t++) scale(options.cells, a);
    if (options.check) scale(options.cells, a);
    scale(options.rows, a);
    scale(extra, a);
    scale(width * height, a);
}

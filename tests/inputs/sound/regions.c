/* A list of 80,000 distinct members touches 80,000 elements of `value`, however few lists there are: 640,000 B, beside
 * the 320,000 B of the one list and a line each for `count` and `members`. */
// want: --function region_sums --set regions=1 --trips 8=80000 --target toy.yaml => footprint_bytes == 960128 within 0.01
double region_sums(int regions, const int *count, int *const *members, const double *value) {
    double sum = 0;
    for (int r = 0; r < regions; r++) {
        const int *list = members[r];
        for (int i = 0; i < count[r]; i++)
            sum += value[list[i]];
    }
    return sum;
}

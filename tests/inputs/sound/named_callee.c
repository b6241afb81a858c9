void takes_two(double x, double y) {}
void takes_one(double x) {}

// want: --function each --set n=10 --calls 7=takes_two --target toy.yaml => certainty == incomplete
// want: --function each --set n=10 --calls 7=takes_one --target toy.yaml => certainty == derived
void each(void (*visit)(double), int n, const double *a) {
    for (int i = 0; i < n; i++) visit(a[i]);
}

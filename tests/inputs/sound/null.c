// With `p` null, each of these has a dependence that forbids the interchange.
static void skew(double a[restrict][64], int s) {
    for (int i = 1; i < 50; i++)
        for (int j = 0; j < 50; j++) a[i][j] = a[i - s][j + s] * 2;
}

static int is_missing(const double *p) {
    if (p) return 0;
    return 1;
}

static void clear(int *s) { *s = 0; }

// want: --function from_helper --target toy.yaml --with 'order j,i' => legal != true and status == 0
void from_helper(double a[restrict][64], const double *p) {
    skew(a, is_missing(p));
}

// want: --function in_last_block --target toy.yaml --with 'order j,i' => legal != true and status == 0
void in_last_block(double a[restrict][64], const double *p) {
    int s = 1;
    if (p) s = 0;
    skew(a, s);
}

// want: --function stored --target toy.yaml --with 'order j,i' => legal != true and status == 0
void stored(double a[restrict][64], const double *p, int *restrict s) {
    *s = 1;
    if (p) *s = 0;
    skew(a, *s);
}

// want: --function called --target toy.yaml --with 'order j,i' => legal != true and status == 0
void called(double a[restrict][64], const double *p) {
    int s = 1;
    if (p) clear(&s);
    skew(a, s);
}

// want: --function through_real --target toy.yaml --with 'order j,i' => legal != true and status == 0
void through_real(double a[restrict][64], const double *p) {
    double s = 1;
    if (p) s = 0;
    skew(a, (int)s);
}

// want: --function other_array --target toy.yaml --with 'order j,i' => legal != true and status == 0
void other_array(double a[restrict][64], const double *p) {
    const double *from = p ? p : a[0];
    for (int i = 1; i < 50; i++)
        for (int j = 0; j < 50; j++) a[i][j] = from[(i - 1) * 64 + j + 1];
}

// want: --function not_reset --target toy.yaml --with 'order j,i' => legal != true and status == 0
void not_reset(double a[restrict][64], const double *p) {
    double s = 0;
    for (int i = 0; i < 50; i++)
        for (int j = 0; j < 50; j++) {
            if (p) s = p[j];
            s += a[i][j];
            a[i][j] = s;
        }
}

// Null only leaves the function.
// want: --function leaves --target toy.yaml --with 'order j,i' => legal == true
void leaves(double a[restrict][64], const double *p) {
    if (!p) return;
    skew(a, 0);
}

// want: --function adds_bias --target toy.yaml --with 'order j,i' => legal == true
void adds_bias(double a[restrict][64], const double *restrict p) {
    for (int i = 0; i < 50; i++)
        for (int j = 0; j < 50; j++) {
            double x = a[i][j];
            if (p) x += p[j];
            a[i][j] = x;
        }
}

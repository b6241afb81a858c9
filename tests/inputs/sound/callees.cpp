// Calls through pointers: where the code or the user shows the callee, it is followed.

struct Solver {
    int n;
    void (*smooth)(Solver *, double *);
    void (*measure)(Solver *, double *, int);
};
static void jacobi(Solver *s, double *a) { for (int i = 0; i < s->n; i++) a[i] *= 2; }
static void chebyshev(Solver *s, double *a) { for (int i = 0; i < s->n; i++) a[i] = a[i] * 3 + 1; }
static void sum_up(Solver *s, double *a, int at) { for (int i = 0; i < s->n; i++) a[at] += a[i]; }
void configure(Solver *s, bool fast) {
    s->smooth = fast ? jacobi : chebyshev;
    s->measure = sum_up;
}

// want: --function only_one --set 's->n=100' --target toy.yaml => certainty == assumed and flops == 100
void only_one(Solver *s, double *a) { s->measure(s, a, 0); }

// want: --function one_of_two --target toy.yaml => certainty == incomplete
// want: --function one_of_two --set 's->n=100' --calls 24=chebyshev --target toy.yaml => certainty == derived and flops == 200
// want: --function one_of_two --calls 24=nowhere --target toy.yaml => status == 2
// want: --function one_of_two --calls 17=jacobi --target toy.yaml => status == 2
void one_of_two(Solver *s, double *a) {
    s->smooth(s, a);
}

// want: --function named_in_a_comment --set 's->n=100' --target toy.yaml => certainty == derived and flops == 100
void named_in_a_comment(Solver *s, double *a) {
    // rafter: calls=jacobi
    (void)
        s->smooth(s, a);
}

struct Shape {
    virtual ~Shape() = default;
    virtual double area(int n, const double *a) const = 0;
};
struct Polygon : Shape {
    double area(int n, const double *a) const override;
};
double Polygon::area(int n, const double *a) const {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * a[i + 1];
    return sum;
}

// want: --function virtual_call --set n=100 --target toy.yaml => certainty == assumed and flops == 200
// want: --function virtual_call --set n=100 --calls 49=Polygon::area --target toy.yaml => certainty == derived and flops == 200
double virtual_call(const Shape &shape, int n, const double *a) { return shape.area(n, a); }

// want: --function a_size_named_calls --target toy.yaml => flops == 7
void a_size_named_calls(int calls, double *a) {
    // rafter: calls=7
    for (int i = 0; i < calls; i++) a[i] += 1;
}

template <class F> static void spawn(F f) { f(); }
static void spawning(double *a, int m) {
    if (m <= 8) {
        a[0] += 1;
        return;
    }
    spawn([=] { spawning(a + m / 2, m / 2); });
    spawning(a, m / 2);
}

// want: --function through_a_lambda --set n=64 --target toy.yaml => certainty != derived or flops == 8
void through_a_lambda(int n, double *a) { spawning(a, n); }

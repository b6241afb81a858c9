struct Ramp {
    double v[400];
    explicit Ramp(double step) { for (int i = 0; i < 400; i++) v[i] = step * i; }
    double sum() const { double s = 0; for (int i = 0; i < 400; i++) s += v[i]; return s; }
};

// An optimised build gives the two temporaries one slot.
// want: --function in_turn --set n=40 --target toy.yaml => certainty != derived or agrees 64080 3264 3264 3264 3264 3264
extern "C" void in_turn(int n, double *out) {
    for (int r = 0; r < n; r++) {
        out[0] += Ramp(r).sum();
        out[1] += Ramp(out[0]).sum();
    }
}

// want: --function narrow_counter --set n=100,m=8 --target toy.yaml --with 'unroll i=2' --emit-patch => status == 2 or says (unsigned char)
void narrow_counter(int n, int m, const int *x, int *y) {
    for (unsigned char i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            auto c = i;
            c *= 6;
            y[i * m + j] = x[j] + c;
        }
}

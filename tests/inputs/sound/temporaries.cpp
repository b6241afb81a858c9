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

static void refuse_odd(int i) {
    if (i % 2) throw i;
}

// want: --function caught --set n=1000 --target toy.yaml => certainty != derived or flops == 500
extern "C" void caught(int n, double *a) {
    for (int i = 0; i < n; i++) try {
            refuse_odd(i);
            a[i] += 1;
        } catch (int) {
        }
}
